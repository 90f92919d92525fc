use sb16::Format;
use sb16_boot::ui::{COLUMNS, Dashboard, Notice, Playback, ROWS, Screen, Style, clipped};

const PLAYBACK: Playback = Playback {
    format: Format::CD,
    frames: 44_100 * 61 + 22_050,
    voices: 8,
    voice_limit: 32,
    underruns: 0,
    late_commands: 0,
    load_percent: 40,
    shed: sb16::mixer::Shed::NOTHING,
    tracer_stride: 1,
};

/// The screen's lines, with each run of spaces made one.
fn lines(screen: &Screen) -> Vec<String> {
    let squeeze = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
    screen.to_string().lines().map(squeeze).collect()
}

fn has_alarm(screen: &Screen) -> bool {
    screen.cells().iter().any(|cell| cell.style == Style::Alarm)
}

#[test]
fn the_dashboard_shows_every_figure() {
    let screen = Dashboard {
        card: "Sound Blaster 16",
        cpu: "386",
        mixing_path: "scalar",
        free_bytes: Some(300 * 1024),
        playback: Some(Playback { underruns: 2, late_commands: 3, ..PLAYBACK }),
        notice: Notice { heading: "DEMO.SCN", text: "Left, then right", is_failure: false },
        keys: &[("Esc", "Stop")],
    }
    .draw();
    let text = lines(&screen).join("\n");
    for expected in [
        "Card Sound Blaster 16",
        "Processor 386 Free memory 300 KB",
        "Mixing path scalar",
        "Format 44100 Hz 16-bit stereo Underruns 2",
        "Time 1:01.5 Late commands 3",
        "Voices 8 of 32 ■■■■■■■■·",
        "─ DEMO.SCN ─",
        "Left, then right",
        "Esc Stop Ctrl-Alt-Del Restart",
    ] {
        assert!(text.contains(expected), "no {expected:?} in\n{screen}");
    }
}

#[test]
fn only_trouble_is_drawn_as_an_alarm() {
    let calm = Dashboard { playback: Some(PLAYBACK), ..Dashboard::default() };
    assert!(!has_alarm(&calm.draw()));
    let underrun = Some(Playback { underruns: 1, ..PLAYBACK });
    assert!(has_alarm(&Dashboard { playback: underrun, ..calm }.draw()));
    let notice = Notice { heading: "No card", text: "", is_failure: true };
    assert!(has_alarm(&Dashboard { notice, ..calm }.draw()));
}

#[test]
fn no_text_can_break_the_frame() {
    let long = &"wide\t☃ ".repeat(500);
    let notice = Notice { heading: long, text: long, is_failure: true };
    let screen = Dashboard { card: long, cpu: long, notice, ..Dashboard::default() }.draw();
    let lines = lines(&screen);
    assert_eq!(lines.len(), ROWS);
    for line in &lines[2..=22] {
        assert!(line.starts_with(['╔', '║', '╟', '╚']) && line.ends_with(['╗', '║', '╢', '╝']));
    }
    assert!(lines[22].chars().all(|character| "╚═╝".contains(character)));
}

#[test]
fn text_wraps_between_words_and_splits_only_what_cannot_fit() {
    let mut screen = Screen::BLANK;
    screen.print_wrapped(0..5, 0..9, Style::Label, "für alles gut\nABCDEFGHIJKL end of it all");
    assert_eq!(lines(&screen)[..6], ["für alles", "gut", "ABCDEFGHI", "JKL end", "of it all", ""]);
}

#[test]
fn drawing_is_clipped_at_the_edges() {
    let mut screen = Screen::BLANK;
    assert_eq!(screen.print(0, COLUMNS - 2..COLUMNS + 9, Style::Label, &"abc"), COLUMNS);
    screen.print(ROWS, 0..COLUMNS, Style::Label, &"below");
    assert_eq!(lines(&screen).concat(), "ab");
    assert_eq!(clipped::<4>("añña").as_str(), "añ");
}
