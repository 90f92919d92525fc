//! The host side of sb16: builds boot floppies, plays them in an emulator and renders scenes.
