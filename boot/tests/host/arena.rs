use sb16_boot::arena::{Arena, OutOfMemory};

#[test]
fn small_requests_leave_the_large_region_whole() {
    let (mut small, mut large) = ([0; 100], [0; 1000]);
    let mut arena = Arena::new([&mut large, &mut small]);
    arena.take::<u8>(60).unwrap().fill(1);
    arena.take::<u8>(1000).unwrap().fill(2);
    assert_eq!(arena.free_bytes(), 40);
    assert_eq!(small.iter().filter(|&&byte| byte == 1).count(), 60);
    assert_eq!(large, [2; 1000]);
}

#[test]
fn words_are_aligned_after_an_odd_request() {
    let mut words = [0_i16; 5];
    let mut arena = Arena::new([bytemuck::cast_slice_mut(&mut words), &mut []]);
    arena.take::<u8>(1).unwrap();
    assert_eq!(arena.take::<i16>(5), Err(OutOfMemory { needed: 10, free: 8 }));
    arena.take::<i16>(4).unwrap().fill(-1);
    assert_eq!(words, [0, -1, -1, -1, -1]);
}

#[test]
fn a_refusal_gives_both_sizes_and_takes_nothing() {
    let (mut low, mut high) = ([0; 2048], [0; 3072]);
    let mut arena = Arena::new([&mut low, &mut high]);
    let refusal = arena.take::<u8>(4000).unwrap_err();
    assert_eq!(refusal.to_string(), "too big for memory: it needs 4 KB and 3 KB are free");
    assert!(arena.take::<i16>(usize::MAX).is_err());
    assert_eq!(arena.free_bytes(), 5120);
}
