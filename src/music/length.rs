//! Finds where a song ends, and where it then goes back to.

use super::playhead::Playhead;
use super::{Module, ModuleError, RATE_HZ};

const MAX_FRAMES: u32 = 60 * 60 * RATE_HZ;
/// Bounds the time that a song of very short rows takes to measure, or to seek in.
const MAX_CELLS: u32 = 2_000_000;

/// Sets the module's length, loop and played channels.
#[inline(never)]
pub(super) fn measure(module: &mut Module) -> Result<(), ModuleError> {
    let mut playhead = Playhead::new(module);
    if !playhead.has_pattern(module) {
        return Err(ModuleError::NoSong);
    }
    // A bit for each row of each order.
    let mut visited = [[0u8; 8]; 256];
    // Pattern loops revisit rows by right. One that never ends comes back to this place, which
    // moves up each time the count of rows doubles (Brent's method).
    let mut landmark = playhead.next;
    let (mut frames, mut rows, mut cells, mut played) = (0, 0u32, 0, 0);
    loop {
        let place = &playhead.next;
        if !place.is_in_loop() {
            let byte = &mut visited[usize::from(place.order)][usize::from(place.row / 8 % 8)];
            if *byte >> (place.row % 8) & 1 != 0 {
                break;
            }
            *byte |= 1 << (place.row % 8);
        } else if *place == landmark {
            break;
        }
        if rows.is_power_of_two() {
            landmark = *place;
        }
        let row = playhead.play_row(module, &mut |channel, cell| {
            played |= u32::from(cell.has_note()) << channel;
        });
        frames += row.frames();
        cells += row.cells;
        rows += 1;
        if frames > MAX_FRAMES || cells > MAX_CELLS {
            return Err(ModuleError::TooLong);
        }
    }

    let repeated = playhead.next;
    playhead = Playhead::new(module);
    module.loop_start = 0;
    while playhead.next != repeated {
        module.loop_start += playhead.play_row(module, &mut |_, _| {}).frames();
    }
    (module.frames, module.played, module.loop_playhead) = (frames, played, playhead);
    Ok(())
}
