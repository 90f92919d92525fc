//! Scenes: parsed, loaded, and played for their first few blocks.

#![no_main]

use std::cell::RefCell;

use sb16::Channels;
use sb16::scene::{Memory, Mixer, Player, Scene};
use sb16::sound::Sound;

static SOUND: Sound = Sound::from_i16(&[i16::MAX, i16::MIN, 0, 9, -9], 22_050, Channels::Mono);

thread_local! {
    static STUDIO: RefCell<(Player, &'static mut Mixer)> = {
        let mixer = Mixer::new_in(Box::leak(Box::new_uninit()));
        let player = Player::new(mixer, Box::leak(Box::default()), Box::leak(Box::<Memory>::default()));
        RefCell::new((player, mixer))
    };
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Err(error) = Scene::parse(bytes) {
        return assert!(error.to_string().starts_with("line "));
    }
    // The player keeps its text for ever.
    let scene = Scene::parse(bytes.to_vec().leak()).unwrap();
    STUDIO.with_borrow_mut(|(player, mixer)| {
        if let Err(error) = player.load(scene, |_| Ok::<_, &str>(SOUND)) {
            return assert!(error.to_string().starts_with("line "));
        }
        player.start(mixer).unwrap();
        for _ in 0..2 {
            player.pump();
            mixer.fill(&mut [0; 1024]);
        }
    });
});
