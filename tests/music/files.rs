//! Which files are taken, which are refused, and what becomes of damaged ones.

use sb16::music::{Module, ModuleError, Tracker};

use crate::play::{Player, peak, whole};
use crate::song::Song;

fn both() -> [Vec<u8>; 2] {
    [
        Song::new(4, "C-2 1 | E-2 3 448; A02 | E60 / G-2 4 | E61; C-2 2 904").to_mod(),
        Song::new(4, "C-4 1 | E-4 3 H48; D02 | SB0 / G-4 4 | SB1; C-4 2 O04").to_s3m(true),
    ]
}

#[test]
fn a_module_describes_itself() {
    for (file, kind) in both().iter().zip(["MOD", "S3M"]) {
        let module = Module::parse(file).unwrap();
        assert!(Module::is_module(file) && !module.is_cut_off());
        assert_eq!((module.title(), module.kind_name()), (&b"A test"[..], kind));
        assert_eq!((module.channels(), module.orders(), module.played_channels()), (4, 2, 0b11));
    }
}

#[test]
fn a_module_and_a_tracker_are_small_and_can_be_sent() {
    fn size<T: Send>() -> usize {
        size_of::<T>()
    }
    assert!(size::<Module>() <= 400 && size::<Tracker>() <= 2600, "{}", size::<Tracker>());
}

#[test]
fn other_music_is_refused_by_name() {
    let mut c669 = b"if".to_vec();
    c669.resize(600, 0);
    let mut adlib = Song::new(4, "C-4 1");
    adlib.instruments.truncate(1);
    let mut adlib = adlib.to_s3m(false);
    adlib[112] = 2;
    let mut packed = Song::new(4, "C-2 1").to_mod();
    packed[1084 + 1024..][..5].copy_from_slice(b"ADPCM");
    let files: [(&[u8], &str); 12] = [
        (b"Extended Module: a song", "XM"),
        (b"IMPMa song", "IT"),
        (b"MTM\x10", "MTM"),
        (b"twenty bytes of name!Scream!", "STM"),
        (b"MMD1", "MED"),
        (b"OKTASONGCMOD", "OKT"),
        (b"MThd", "MIDI"),
        (b"ziRCONia", "packed MOD"),
        (&c669, "669"),
        (&adlib, "AdLib S3M"),
        (&packed, "packed MOD"),
        (&Song::new(33, "C-2 1").to_mod(), "MOD of over 32 channels"),
    ];
    for (file, name) in files {
        assert_eq!(Module::parse(file).err(), Some(ModuleError::Unsupported(name)));
    }
}

#[test]
fn other_files_are_not_claimed() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut quiet_wav = Song::new(4, "C-2 1").to_mod();
    quiet_wav[..12].copy_from_slice(b"RIFF\0\0\0\0WAVE");
    let mut files = vec![vec![], vec![0; 5000], b"if it is text, ".repeat(200), quiet_wav];
    for loudest in [1, 3, 15, 64, 255] {
        files.extend((0..100).map(|_| (0..3000).map(|_| random.u8(..=loudest)).collect()));
    }
    for file in files {
        assert!(!Module::is_module(&file));
        assert_eq!(Module::parse(&file).err(), Some(ModuleError::UnknownKind));
    }
}

#[test]
fn a_cut_off_module_plays_what_it_has() {
    // Most of the last instrument goes, which starts on the third row.
    for (file, lost) in both().into_iter().zip([3000, 6000]) {
        let cut = &file[..file.len() - lost];
        assert!(Module::parse(cut).unwrap().is_cut_off());
        let (all, part) = (whole(&file), whole(cut));
        assert!(all.len() == part.len() && all[..10_000] == part[..10_000] && all != part);

        for length in (0..file.len()).step_by(37) {
            if let Ok(module) = Module::parse(&file[..length]) {
                assert!(module.is_cut_off(), "at {length}");
                Player::new(&module, u32::MAX).play(300);
            }
        }
    }
}

#[test]
fn a_song_must_have_a_pattern_and_an_end() {
    let mut song = Song::new(4, "C-4 1");
    song.orders = vec![254, 255];
    assert_eq!(Module::parse(&song.to_s3m(false)).err(), Some(ModuleError::NoSong));

    let nested = Song::new(4, "E6F; | E6F; | | E6F; | | | E6F");
    assert_eq!(Module::parse(&nested.to_mod()).err(), Some(ModuleError::TooLong));
}

#[test]
fn a_pattern_loop_that_never_ends_is_the_songs_loop() {
    let file = Song::new(4, "C-2 1 E60; E61; E61").to_mod();
    let module = Module::parse(&file).unwrap();
    let rows = |frames: usize| frames / (6 * 882);
    assert!(rows(module.frames()) < 20);
    assert_eq!(rows(module.frames() - module.loop_start()) % 3, 0);
}

#[test]
fn tempos_that_would_crawl_are_speeds() {
    let mut song = Song::new(4, &format!("C-2 1 F20; F06{}", ";".repeat(62)));
    song.orders = vec![0; 20];
    assert_eq!(Module::parse(&song.to_mod()).unwrap().frames(), 20 * (32 + 63 * 6) * 882);
}

#[test]
fn damaged_modules_play_at_any_step() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut heard = 0;
    for mut file in both().into_iter().cycle().take(600) {
        let headers = if file.starts_with(b"A test  ") { 1200 } else { 700 };
        for _ in 0..random.usize(1..60) {
            file[random.usize(..headers)] = random.u8(..);
        }
        let Ok(module) = Module::parse(&file) else { continue };
        let mut player = Player::new(&module, u32::MAX);
        (player.at.step_q15, player.at.is_looped) = (512 << random.u32(..=14), random.bool());
        heard += usize::from(peak(&player.play(2000)) > 0);
    }
    assert!(heard > 200);
}
