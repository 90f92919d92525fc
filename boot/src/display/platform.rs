//! What the screens say differently on each platform.

/// The boot disk, DOS or the page.
#[derive(Debug)]
pub struct Platform {
    /// Whether there is a DOS to go back to, and to save files.
    pub has_dos: bool,
    /// For the title bar.
    pub motto: &'static str,
    /// The keys that end the program at any time, and what they do.
    pub way_out: (&'static str, &'static str),
    /// What goes before a path.
    pub root: &'static str,
    /// What to do if a probe hangs the PC.
    pub avoid_probing: &'static str,
    /// How to play one's own sounds.
    pub add_sounds: &'static str,
    /// How to get the advice that the doctor's page has no room for.
    pub more_advice: &'static str,
}

impl Platform {
    /// The boot disk.
    pub const BARE: Self = Self {
        has_dos: false,
        motto: "Spatial audio with no operating system",
        way_out: ("Ctrl-Alt-Del", "Restart"),
        root: "A:/",
        avoid_probing: "Hold Shift while the PC starts, or put a BLASTER line in SB16.CFG.",
        add_sounds: "To hear your own, copy WAV, VOC, MOD or S3M files to this disk from any system.",
        more_advice: " C sends more advice on COM1 ",
    };

    /// `SB16.EXE`.
    pub const DOS: Self = Self {
        has_dos: true,
        motto: "Spatial audio for DOS",
        way_out: ("Ctrl-Break", "Exit"),
        root: "",
        avoid_probing: "Restart, and first type a line such as SET BLASTER=A220 I5 D1 H5.",
        add_sounds: "Above the top folder are the drives. Long WAV files play straight from the disk.",
        more_advice: " SB16 /REPORT prints more advice ",
    };

    /// The page. Its card is always in order, so the advice on faults is never needed.
    pub const PAGE: Self = Self {
        motto: "Spatial audio on a software Sound Blaster",
        way_out: ("F5", "Restart"),
        add_sounds: "To hear your own, drop sounds, modules or scenes on this page.",
        ..Self::BARE
    };
}
