//! `SB16.EXE`, under DOS.

use sb16::{Bits, Channels, Format};
use sb16_tool::audio::Audio;

use crate::dos::tools::{self, State, key};
use crate::dos::{self, Manager, crashing, read_text, take_like};
use crate::support::{Desk, assert_close, assert_mentions, noise, rms};

const SCENE: &str = "room size=8,6,3 absorption=0.3\nlistener position=2,3,1.7\n\
    at 0 play HISS.WAV psd=200 gain=0.3\nat 0.2 play TUNE.WAV as=it loop position=1,5,1\n\
    at 0.2 move it to=7,1,1 over=2\nat 2.5 end\n";

/// With the program, the demo, `MY.SCN` and its render.
fn desk() -> Desk {
    let desk = Desk::new();
    desk.run("sb16 dos -o C");
    desk.write("C/MY.SCN", SCENE);
    desk.write_wav("C/HISS.WAV", &noise(1, Format::CD, 20_000));
    desk.write("C/STATE.COM", tools::state_printer());
    let levels = (0..=4).map(|level| format!("if errorlevel {level} echo {level} >> C:\\%1\r\n"));
    desk.write("C/LEVEL.BAT", String::from_iter(levels));
    desk.run("sb16 render C/MY.SCN -o HOST.WAV");
    desk
}

/// Takes what `call LEVEL name` has noted of the error level.
fn level(desk: &Desk, name: &str) -> u8 {
    let level = read_text(desk, name).split_whitespace().last().unwrap().parse().unwrap();
    std::fs::remove_file(desk.path(&format!("C/{name}"))).unwrap();
    level
}

/// Runs `lines`, after `first`, and asserts that they leave the PC as it was.
#[track_caller]
fn run_cleanly(desk: &Desk, manager: Manager, first: &str, lines: &[&str]) -> Audio {
    let before = [first, "echo This stays on the screen", "STATE > BEFORE"];
    let recording =
        dos::run(desk, manager, "", &[&before, lines, &["C:\\STATE > C:\\AFTER"]].concat());
    let before = assert_state_is_kept(desk, &format!("{manager:?}"));
    assert_eq!(before.part("virtual 8086 mode") == [1], manager == Manager::Emm386);
    assert_eq!(before.part("free XMS") == [0, 0], manager == Manager::None);
    recording
}

/// Compares `BEFORE` with `AFTER`, and gives the first.
#[track_caller]
fn assert_state_is_kept(desk: &Desk, case: &str) -> State {
    let [before, after] = ["C/BEFORE", "C/AFTER"].map(|name| State::parse(&desk.read(name)));
    for ((part, before), (_, after)) in before.0.iter().zip(&after.0) {
        assert_eq!(before, after, "{part}, with {case}");
    }
    before
}

/// Asserts that `recording` ends with the scene, and then silence.
#[track_caller]
fn assert_ends_with_render(desk: &Desk, recording: &Audio) {
    let render = desk.read_wav("HOST.WAV");
    let reversed =
        |audio: &Audio| Audio { samples: audio.samples.iter().copied().rev().collect(), ..*audio };
    let render = reversed(&render);
    assert_close(&take_like(&mut reversed(recording), &render), &render, 0);
}

/// EMM386 leaves the least memory, and the band must still find some once the sounds are loaded.
#[test]
fn the_tour_has_its_whole_band_in_4_mb() {
    let desk = Desk::new();
    desk.run("sb16 dos -o C");
    desk.write("C/CUT.SCN", [&desk.read("C/DEMO.SCN")[..], b"at 5 end\n"].concat());
    desk.run("sb16 render C/CUT.SCN -o HOST.WAV");
    let recording = dos::run(&desk, Manager::Emm386, "", &["SB16 CUT.SCN > SAID"]);
    assert_ends_with_render(&desk, &recording);
    assert_eq!(read_text(&desk, "SAID"), "");
}

#[test]
fn a_scene_equals_its_render_twice_in_a_row() {
    let desk = desk();
    let render = desk.read_wav("HOST.WAV");
    for manager in Manager::ALL {
        let lines = ["SB16 MY.SCN > SAID", "call LEVEL L", "sb16 my.scn"];
        let mut recording = run_cleanly(&desk, manager, "", &lines);
        for _ in 0..2 {
            assert_close(&take_like(&mut recording, &render), &render, 0);
        }
        assert_eq!((level(&desk, "L"), &*read_text(&desk, "SAID")), (0, ""));
    }
}

#[test]
fn ctrl_break_ends_it_at_once_and_it_runs_again() {
    let desk = desk();
    desk.write("C/LONG.SCN", SCENE.replace("2.5 end", "60 end"));
    desk.write("C/KEYS.COM", tools::typist(&[("0:02.", key::CTRL_BREAK)]));
    for manager in Manager::ALL {
        let lines = ["SB16 LONG.SCN > SAID", "call LEVEL L", "SB16 MY.SCN >> SAID"];
        let recording = run_cleanly(&desk, manager, "KEYS", &lines);
        assert_eq!((level(&desk, "L"), &*read_text(&desk, "SAID")), (3, ""));
        assert!(recording.seconds() < 20.0);
        assert_ends_with_render(&desk, &recording);
    }
}

#[test]
fn a_crash_is_told_and_it_runs_again() {
    let desk = desk();
    let crashes = [
        (
            "MAIN",
            crashing::panicking_in("ScenePage as sb16_boot::ui::page::Page>::tick"),
            "panicked at",
        ),
        ("HANDLER", crashing::panicking_in("audio::on_interrupt"), "panicked at"),
        ("FAULT", crashing::faulting_in("audio::on_interrupt"), "exception 6 at EIP="),
    ];
    let mut lines = Vec::new();
    for (name, exe, _) in &crashes {
        desk.write(&format!("C/{name}.EXE"), exe);
        lines.extend([format!("{name} MY.SCN > {name}.TXT"), format!("call LEVEL {name}.L")]);
    }
    let lines = Vec::from_iter(lines.iter().map(String::as_str).chain(["SB16 MY.SCN"]));
    for manager in Manager::ALL {
        assert_ends_with_render(&desk, &run_cleanly(&desk, manager, "", &lines));
        for (name, _, message) in &crashes {
            assert_mentions(&read_text(&desk, &format!("{name}.TXT")), &[message]);
            assert_eq!(level(&desk, &format!("{name}.L")), 4);
        }
    }
}

#[test]
fn other_cards_processors_and_displays_serve_too() {
    let desk = desk();
    let pcs = [
        ("[sblaster]\nirq=7", ""),
        ("[sblaster]\nirq=10\nsbbase=240\nhdma=7", "SET BLASTER="),
        ("[cpu]\ncputype=pentium_mmx\nfpu=true\n[dosbox]\nmemsize=64", "mode con lines=50"),
        ("[cpu]\ncputype=486", "mode co40"),
    ];
    for (settings, first) in pcs {
        let lines = [first, "echo Kept", "STATE > BEFORE", "SB16 MY.SCN", "STATE > AFTER"];
        assert_ends_with_render(&desk, &dos::run(&desk, Manager::Emm386, settings, &lines));
        assert_state_is_kept(&desk, settings);
    }
}

#[test]
fn a_card_on_irq_7_survives_the_handler_that_ms_dos_has_there() {
    let desk = desk();
    desk.write("C/IRQ7.COM", tools::careless_irq_7());
    let lines = [
        "IRQ7",
        "STATE > BEFORE",
        "SB16 /REPORT > SAID",
        "call LEVEL L",
        "SB16 MY.SCN",
        "STATE > AFTER",
    ];
    assert_ends_with_render(&desk, &dos::run(&desk, Manager::Xms, "[sblaster]\nirq=7", &lines));
    assert_eq!(level(&desk, "L"), 0, "{}", read_text(&desk, "SAID"));
    assert_state_is_kept(&desk, "IRQ 7");
}

#[test]
fn it_uses_a_dpmi_host_that_is_loaded() {
    let desk = desk();
    desk.write("C/HOST.EXE", tools::resident_host());
    // That host takes all the memory when it is entered, so a second would find none.
    assert_ends_with_render(&desk, &dos::run(&desk, Manager::Xms, "", &["HOST", "SB16 MY.SCN"]));
}

#[test]
fn a_30_mb_wav_streams_from_the_disk_in_4_mb() {
    let desk = desk();
    let song = noise(2, Format::CD, (30 << 20) / 4);
    desk.write_wav("C/MUSIC/SONG.WAV", &song);
    // About a 386DX-40, with a disk of its day.
    let slow = "hard drive data rate limit=700000\n[cpu]\ncycles=fixed 8000";
    let mut recording = dos::run(&desk, Manager::Emm386, slow, &["SB16 music\\song.wav > SAID"]);
    assert_eq!(read_text(&desk, "SAID"), "");
    assert_close(&take_like(&mut recording, &song), &song, 0);
}

#[test]
fn arguments_take_any_case_and_either_mark_and_a_bad_one_gives_the_help() {
    let desk = desk();
    let cases = [
        ("/?", "SB16 /INIT", 0),
        ("-h", "SB16 /INIT", 0),
        ("/init", "SET BLASTER=A220 I5 D1 H5 P330 T6\r\n", 0),
        ("-Init", "SET BLASTER=A220 I5 D1 H5 P330 T6\r\n", 0),
        ("-rEpOrT", "16-bit DMA   PASS  the card plays from DMA channel 5\r\n", 0),
        ("/REPOT", "does not understand /REPOT\r\n\r\nsb16 ", 2),
        ("A.WAV B.WAV", "does not understand B.WAV", 2),
        ("NONE.WAV", "NONE.WAV: no such file", 1),
        ("con.wav", "CON.WAV: no such file", 1),
        ("q:\\my.scn", "Q:/MY.SCN: no such file", 1),
        ("README.TXT", "README.TXT: ", 1),
    ];
    let lines = cases.iter().enumerate().map(|(index, (arguments, ..))| {
        format!("SB16 {arguments} > {index}.TXT\r\ncall LEVEL {index}.L")
    });
    run_cleanly(&desk, Manager::Xms, "", &[&Vec::from_iter(lines).join("\r\n")]);
    for (index, (arguments, said, wanted_level)) in cases.into_iter().enumerate() {
        assert_mentions(&read_text(&desk, &format!("{index}.TXT")), &[said]);
        assert_eq!(level(&desk, &format!("{index}.L")), wanted_level, "{arguments}");
    }
}

#[test]
fn blaster_is_obeyed_and_a_wrong_one_is_reported_with_the_right_one() {
    let desk = desk();
    let lines = [
        "SET BLASTER=A220 I7 D1 H5",
        "SB16 /REPORT > WRONG",
        "call LEVEL WRONG.L",
        "SB16 /INIT > MENDED",
        "SET BLASTER=A220 Ix",
        "SB16 /INIT > BAD",
        "call LEVEL BAD.L",
        "SET BLASTER=",
        "SB16 /INIT > FOUND",
    ];
    dos::run(&desk, Manager::None, "", &lines);
    let report = read_text(&desk, "WRONG");
    assert_mentions(
        &report,
        &["Settings     A220 I7", "IRQ          FAIL", "SET BLASTER=A220 I5 D1 H5"],
    );
    assert_mentions(&read_text(&desk, "BAD"), &["BLASTER=A220 Ix: "]);
    assert_eq!([level(&desk, "WRONG.L"), level(&desk, "BAD.L")], [1, 1]);
    for name in ["MENDED", "FOUND"] {
        assert!(read_text(&desk, name).starts_with("SET BLASTER=A220 I5 D1 H5"), "{name}");
    }
}

#[test]
fn init_leaves_a_card_that_had_no_settings_working() {
    let desk = desk();
    let unassigned = "[sblaster]\nirq=-1\ndma=-1\nhdma=-1";
    let lines = [
        "SET BLASTER=",
        "SB16 /INIT > FOUND.BAT",
        "call FOUND",
        "SB16 /REPORT > REPORT",
        "call LEVEL L",
    ];
    dos::run(&desk, Manager::Xms, unassigned, &lines);
    assert_eq!(level(&desk, "L"), 0, "{}", read_text(&desk, "REPORT"));
}

#[test]
fn where_it_cannot_run_it_says_why() {
    let desk = desk();
    let mut damaged = desk.read("C/SB16.EXE");
    damaged[100_000] ^= 1;
    desk.write("C/DAMAGED.EXE", damaged);
    let cases = [
        (Manager::None, "[cpu]\ncputype=286", "SB16", "needs a 386", 2),
        (Manager::Xms, "[dosbox]\nmemsize=2", "SB16", "2,048 KB of free extended memory", 2),
        (Manager::Xms, "", "DAMAGED", "is damaged", 2),
        (Manager::Xms, "[sblaster]\nsbtype=none", "SB16 /INIT", "/REPORT says more", 1),
    ];
    for (manager, settings, command, said, wanted_level) in cases {
        dos::run(&desk, manager, settings, &[&format!("{command} > SAID"), "call LEVEL L"]);
        assert_mentions(&read_text(&desk, "SAID"), &[said]);
        assert_eq!(level(&desk, "L"), wanted_level, "{said}");
    }
}

#[test]
fn files_goes_from_drive_to_drive_and_past_one_with_no_disk() {
    let desk = desk();
    let tone = noise(3, Format::CD, 30_000);
    desk.write_wav("D/DEEP/ONLY.WAV", &tone);
    // DOSBox-X always has a drive A.
    const DOWN: &[u8] = &[0x50, 0xD0];
    let steps = [
        ("Esc Exit", &key::digit(4)[..]),
        ("HISS.WAV", key::LEFT),
        ("Drives", &[key::HOME, key::ENTER].concat()),
        ("has no disk", key::ENTER),
        ("Drives", &[DOWN, DOWN, key::ENTER].concat()),
        ("DEEP", key::ENTER),
        ("ONLY.WAV", key::ENTER),
        ("Stopped 0:00.6", key::ESC),
        ("Esc Exit", key::ESC),
    ];
    desk.write("C/KEYS.COM", tools::typist(&steps));
    let drives = "mount d D > NUL\r\nKEYS";
    let mut recording = run_cleanly(&desk, Manager::Emm386, drives, &["SB16", "call LEVEL L"]);
    assert_close(&take_like(&mut recording, &tone), &tone, 0);
    assert_eq!(level(&desk, "L"), 0);
}

#[test]
fn settings_and_a_recording_are_saved_and_nothing_is_replaced_unasked() {
    let desk = desk();
    desk.write("C/SB16.CFG", "# Mine\nmixer cd=-6\nblaster=A220\nspatializer=hrtf");
    desk.write("C/RECORD.WAV", "precious");
    let visit = |answer| {
        let steps = [
            ("Esc Exit", &key::digit(5)[..]),
            ("SET BLASTER", key::W),
            ("SB16.CFG is already there", answer),
            ("Findings", &key::digit(5)),
            ("Record to a file", key::W),
            ("RECORD.WAV is already there", answer),
            ("Playing back", key::CTRL_BREAK),
        ];
        desk.write("C/KEYS.COM", tools::typist(&steps));
        dos::run(&desk, Manager::Xms, "[sblaster]\nrecording source=1khz tone", &["KEYS", "SB16"]);
    };
    let before = desk.read("C/SB16.CFG");
    visit(key::N);
    assert_eq!((desk.read("C/SB16.CFG"), &*read_text(&desk, "RECORD.WAV")), (before, "precious"));

    visit(key::Y);
    let settings = "# Mine\r\nspatializer=hrtf\r\nSET BLASTER=A220 I5 D1 H5 P330 T6\r\nmixer master=-12 cd=-6\r\n";
    assert_eq!(read_text(&desk, "SB16.CFG"), settings);
    let recording = desk.read_wav("C/RECORD.WAV");
    assert_eq!(recording.format, Format::new(22_050, Bits::Sixteen, Channels::Stereo));
    assert!(recording.seconds() == 3.0 && rms(&recording.samples) > 1000.0);
    assert!(desk.list("C").iter().all(|name| !name.ends_with('$')));
}

#[test]
fn the_default_floppy_runs_under_dos_too() {
    let desk = desk();
    desk.run("sb16 image C/MY.SCN -o DISK.IMG");
    assert_mentions(&desk.run("mtype -i DISK.IMG ::README.TXT"), &["SB16 /REPORT", "card.\r\n"]);
    let lines = ["imgmount a DISK.IMG -t floppy", "A:", "SB16 MY.SCN"];
    assert_ends_with_render(&desk, &dos::run(&desk, Manager::None, "", &lines));
}

#[test]
fn the_program_gives_way_to_the_users_files_on_a_floppy() {
    let desk = Desk::new();
    desk.write("BIG.DAT", vec![1; 1000 << 10]);
    let said = desk.run("sb16 image BIG.DAT -o DISK.IMG");
    assert_mentions(&said, &["SB16.EXE is left off", "The tour is left off"]);
    assert!(!desk.run("mdir -i DISK.IMG").contains("EXE"));
}

#[test]
fn a_folder_for_dos_gets_converted_sounds_and_a_warning_of_long_names() {
    let desk = Desk::new();
    desk.write("Long name.mp3", include_bytes!("tones/tones.mp3"));
    let said = desk.run("sb16 dos 'Long name.mp3' --no-demo -o 'new folder/GAME'");
    assert_mentions(&said, &["Long name.wav: DOS will know it by another name"]);
    assert_eq!(desk.list("new folder/GAME").len(), 3);
}
