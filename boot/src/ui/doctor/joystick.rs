//! Page 6: the two sticks of the game port, and their buttons.

use sb16::driver::joystick::{Joystick, Reading};

use super::{explain, headline};
use crate::context::{Context, Failed};
use crate::ui::{COLUMNS, Keys, Next, PANEL_ROWS, Page, Screen, Style};

const TOP: usize = PANEL_ROWS.start + 3;
/// Odd, so that there is a middle.
const WIDTH: usize = 21;
const HEIGHT: usize = 9;

#[derive(Default)]
pub struct JoystickPage {
    port: u16,
    reading: Reading,
    /// What each axis reads at its far end. That differs from board to board, so it is taken to
    /// be twice the first reading until a higher one comes.
    travels: [Option<u16>; 4],
}

impl Page for JoystickPage {
    fn keys(&self, _: &Context) -> Keys {
        &[("1-6", "Page")]
    }

    fn open(&mut self, context: &mut Context) -> Result<(), Failed> {
        self.travels = [None; 4];
        self.tick(context).map(drop)
    }

    fn tick(&mut self, context: &mut Context) -> Result<Next, Failed> {
        let mut stick = Joystick::new(context.hardware.bus(), context.resources());
        (self.port, self.reading) = (stick.port(), stick.read());
        for (travel, axis) in self.travels.iter_mut().zip(self.reading.axes) {
            *travel = axis.map(|count| travel.unwrap_or(2 * count).max(count));
        }
        Ok(Next::Stay)
    }

    fn draw(&self, screen: &mut Screen, _: &Context) {
        let has = if self.reading.has_stick() { "Joystick" } else { "No joystick answers" };
        headline(screen, &format_args!("{has} at port {:#x}", self.port));
        for stick in 0..2 {
            draw_stick(screen, stick, self);
        }
        explain(
            screen,
            "Move the stick and press its buttons. A throttle, a rudder and two more buttons show \
             as stick B. An empty game port looks just like none, and a second one in the PC \
             spoils the readings.",
        );
    }
}

fn draw_stick(
    screen: &mut Screen,
    stick: usize,
    JoystickPage { reading, travels, .. }: &JoystickPage,
) {
    let left = 3 + 38 * stick;
    let beside = left + WIDTH + 2..COLUMNS;
    for row in 0..HEIGHT {
        let [line, middle] = if row == HEIGHT / 2 { ['─', '┼'] } else { [' ', '│'] };
        screen.fill(TOP + row, left..left + WIDTH, Style::MeterOff, line);
        screen.print(TOP + row, left + WIDTH / 2..COLUMNS, Style::MeterOff, &middle);
    }
    screen.print(TOP, beside.clone(), Style::Accent, &["Stick A", "Stick B"][stick]);
    let axes = [reading.axes[2 * stick], reading.axes[2 * stick + 1]];
    for (index, (name, axis)) in ["X", "Y"].into_iter().zip(axes).enumerate() {
        let value: &dyn core::fmt::Display = axis.as_ref().map_or(&"none", |count| count);
        screen.field(TOP + 2 + index, beside.clone(), [Style::Label, Style::Value], name, value);
        let style = if reading.buttons[2 * stick + index] { Style::Selected } else { Style::Label };
        let button = format_args!(" Button {} ", index + 1);
        screen.print(TOP + 5 + 2 * index, beside.start - 1..COLUMNS, style, &button);
    }
    if axes != [None; 2] {
        let place = |axis: usize, size: usize| match (reading.axes[axis], travels[axis]) {
            (Some(count), Some(travel)) => usize::from(count) * size / (usize::from(travel) + 1),
            _ => size / 2,
        };
        let (column, row) = (left + place(2 * stick, WIDTH), TOP + place(2 * stick + 1, HEIGHT));
        screen.print(row, column..COLUMNS, Style::MeterHigh, &'█');
    }
}
