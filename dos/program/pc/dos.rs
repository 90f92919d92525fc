//! DOS's calls for files, drives and the console. What they read or write goes through one buffer
//! under 1 MB. Only the main loop calls them.

use core::fmt::{self, Display, Write};
use core::mem::ManuallyDrop;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use sb16_boot::disk::Error;
use sb16_dos::dpmi::Registers;
use yore::code_pages::CP437;

use super::near;

pub const BUFFER_BYTES: usize = 16 * 1024;
/// A second path, or what a search has found, lies here in the buffer.
const SECOND: usize = 256;
const STANDARD_OUTPUT: u16 = 1;
const CLOSE: u16 = 0x3E00;
const FOLDER: u8 = 0x10;
const NO_DISK: Error = Error::Dos("the drive has no disk that DOS can use");

pub type Path = heapless::String<160>;

static BUFFER: AtomicUsize = AtomicUsize::new(0);

/// # Safety
/// The linear `address` must start a paragraph, and its [`BUFFER_BYTES`] be left to this module.
pub(super) unsafe fn set_buffer(address: usize) {
    BUFFER.store(address, Relaxed);
}

/// Lends the buffer. `work` must not call DOS.
fn with_buffer<R>(work: impl FnOnce(&mut [u8; BUFFER_BYTES]) -> R) -> R {
    // SAFETY: only this function makes a reference to it, and none outlasts the call.
    work(unsafe { &mut *near(BUFFER.load(Relaxed)) })
}

/// Calls DOS with DS and ES at the buffer, and DI at its second part.
fn call(ax: u16, bx: u16, cx: u16, dx: u16) -> Registers {
    let ([eax, ebx, ecx, edx], segment) =
        ([ax, bx, cx, dx].map(u32::from), (BUFFER.load(Relaxed) >> 4) as u16);
    let registers = Registers {
        eax,
        ebx,
        ecx,
        edx,
        edi: SECOND as u32,
        ds: segment,
        es: segment,
        ..Default::default()
    };
    // SAFETY: the calls of this module write only to the buffer.
    unsafe { registers.interrupt(0x21) }
}

/// The same for a call that can fail.
fn try_call(ax: u16, bx: u16, cx: u16, dx: u16) -> Result<Registers, Error> {
    let result = call(ax, bx, cx, dx);
    if !result.has_carry() {
        return Ok(result);
    }
    Err(match last_error() {
        2 | 3 | 15 | 18 => Error::NotFound,
        4 => Error::Dos("too many files are open: raise FILES in CONFIG.SYS"),
        5 => Error::Dos("DOS denies access; it may be read-only"),
        19 => Error::Dos("the disk is write-protected"),
        21 => Error::Dos("the drive is not ready: put a disk in it"),
        // MS-DOS says no more than that a critical error was failed.
        83 => Error::Dos("the disk is missing, write-protected or damaged"),
        _ => NO_DISK,
    })
}

fn last_error() -> u16 {
    call(0x5900, 0, 0, 0).eax as u16
}

/// DOS's text, in the code page that the screens have.
pub fn decode(text: &[u8]) -> Path {
    let mut decoded = Path::new();
    let _is_clipped = text.iter().try_for_each(|&byte| decoded.push(CP437.decode_byte(byte)));
    decoded
}

fn encode(letter: char) -> u8 {
    let mut upper_half = 0x80..=0xFF;
    let ascii = u8::try_from(letter).ok().filter(u8::is_ascii);
    ascii.or_else(|| upper_half.find(|&byte| CP437.decode_byte(byte) == letter)).unwrap_or(b'?')
}

/// Puts the parts of a path together at `offset` in the buffer.
fn put_path(offset: usize, parts: &[&str]) {
    let letters = parts.iter().flat_map(|part| part.chars());
    let bytes = letters.map(|letter| if letter == '/' { b'\\' } else { encode(letter) });
    with_buffer(|buffer| {
        buffer[offset..].iter_mut().zip(bytes.chain([0])).for_each(|(to, from)| *to = from)
    });
}

fn on_path(ax: u16, path: &str) -> Result<Registers, Error> {
    check_drive(path)?;
    put_path(0, &[path]);
    try_call(ax, 0, 0, 0)
}

fn text_at(offset: usize) -> Path {
    with_buffer(|buffer| {
        decode(buffer[offset..].split(|&byte| byte == 0).next().unwrap_or_default())
    })
}

/// Its capital letter.
pub fn current_drive() -> u8 {
    b'A' + call(0x1900, 0, 0, 0).eax as u8
}

fn drive_number(letter: u8) -> u16 {
    letter.wrapping_sub(b'A' - 1).into()
}

/// With neither the drive nor the first backslash. It is empty if the drive cannot be read.
pub fn current_folder(drive: u8) -> Path {
    let is_read = has_drive(drive) && try_call(0x4700, 0, 0, drive_number(drive)).is_ok();
    if is_read { text_at(0) } else { Path::new() }
}

/// Touches no disk. A lone floppy drive has two letters, of which only the one in use counts: with
/// the other, DOS would ask on the screen for a change of disks.
pub fn has_drive(letter: u8) -> bool {
    const IS_REMOTE: u16 = 0x4409;
    const LETTER_IN_USE: u16 = 0x440E;
    let number = drive_number(letter);
    let is_unused = |answer: Registers| ![0, number].contains(&(answer.eax as u16 & 0xFF));
    try_call(IS_REMOTE, number, 0, 0).is_ok()
        && (letter > b'B' || !try_call(LETTER_IN_USE, number, 0, 0).is_ok_and(is_unused))
}

/// DOS could not be answered if it asked for a change of disks, as the keyboard is ours.
fn check_drive(path: &str) -> Result<(), Error> {
    match *path.as_bytes() {
        [letter @ (b'A' | b'B' | b'a' | b'b'), b':', ..]
            if !has_drive(letter.to_ascii_uppercase()) =>
        {
            Err(NO_DISK)
        }
        _ => Ok(()),
    }
}

/// Shows `visit` each name in `folder` that is not hidden, whether it is a folder, and its length.
/// `visit` must not call DOS.
pub fn list(folder: &str, visit: &mut dyn FnMut(&str, bool, usize)) -> Result<(), Error> {
    const SET_TRANSFER_ADDRESS: u16 = 0x1A00;
    const FIND_FIRST: u16 = 0x4E00;
    const FIND_NEXT: u16 = 0x4F00;
    /// Where the fields of a result are.
    const ATTRIBUTES: usize = SECOND + 21;
    const LENGTH: usize = SECOND + 26;
    const NAME: usize = SECOND + 30;

    check_drive(folder)?;
    call(SET_TRANSFER_ADDRESS, 0, 0, SECOND as u16);
    put_path(0, &[folder, "*.*"]);
    let mut function = FIND_FIRST;
    loop {
        match try_call(function, 0, FOLDER.into(), 0) {
            Err(_) if matches!(last_error(), 2 | 18) => return Ok(()),
            Err(Error::NotFound) => Err(NO_DISK)?,
            found => found?,
        };
        let (attributes, length) = with_buffer(|buffer| {
            (buffer[ATTRIBUTES], buffer[LENGTH..].first_chunk().copied().unwrap_or_default())
        });
        visit(&text_at(NAME), attributes & FOLDER != 0, usize::from_le_bytes(length));
        function = FIND_NEXT;
    }
}

pub fn is_folder(path: &str) -> Result<bool, Error> {
    on_path(0x4300, path).map(|attributes| attributes.ecx as u8 & FOLDER != 0)
}

pub fn delete(path: &str) -> Result<(), Error> {
    on_path(0x4100, path).map(drop)
}

pub fn rename(from: &str, to: &str) -> Result<(), Error> {
    put_path(SECOND, &[to]);
    on_path(0x5600, from).map(drop)
}

/// It is closed when dropped.
pub struct File {
    handle: u16,
    bytes: usize,
}

impl File {
    pub fn open(path: &str) -> Result<Self, Error> {
        const TO_READ_SHARED: u16 = 0x3D40;
        const DEVICE_INFORMATION: u16 = 0x4400;
        const IS_DEVICE: u32 = 0x80;
        const SEEK_FROM_END: u16 = 0x4202;
        let opened = on_path(TO_READ_SHARED, path);
        let opened = opened.map_err(|error| match error {
            Error::Dos(_) if is_folder(path) == Ok(true) => Error::IsFolder,
            _ => error,
        })?;
        let mut file = Self { handle: opened.eax as u16, bytes: 0 };
        // Every folder seems to hold CON.WAV, and reading it would wait for keys.
        if try_call(DEVICE_INFORMATION, file.handle, 0, 0)?.edx & IS_DEVICE != 0 {
            return Err(Error::NotFound);
        }
        let end = try_call(SEEK_FROM_END, file.handle, 0, 0)?;
        file.bytes = (end.edx << 16 | end.eax & 0xFFFF) as usize;
        Ok(file)
    }

    pub fn create(path: &str) -> Result<Self, Error> {
        Ok(Self { handle: on_path(0x3C00, path)?.eax as u16, bytes: 0 })
    }

    /// Its length when it was opened.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Fills all of `into`.
    pub fn read_at(&mut self, offset: usize, into: &mut [u8]) -> Result<(), Error> {
        try_call(0x4200, self.handle, (offset >> 16) as u16, offset as u16)?;
        into.chunks_mut(BUFFER_BYTES).try_for_each(|part| {
            let read = try_call(0x3F00, self.handle, part.len() as u16, 0)?.eax as u16;
            with_buffer(|buffer| part.copy_from_slice(&buffer[..part.len()]));
            if usize::from(read) == part.len() { Ok(()) } else { Err(Error::Damaged) }
        })
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<(), Error> {
        write(self.handle, bytes)
    }

    /// DOS writes the last of a file only now.
    pub fn close(self) -> Result<(), Error> {
        try_call(CLOSE, ManuallyDrop::new(self).handle, 0, 0).map(drop)
    }
}

impl Drop for File {
    fn drop(&mut self) {
        call(CLOSE, self.handle, 0, 0);
    }
}

fn write(handle: u16, bytes: &[u8]) -> Result<(), Error> {
    bytes.chunks(BUFFER_BYTES).try_for_each(|part| {
        with_buffer(|buffer| buffer[..part.len()].copy_from_slice(part));
        let written = try_call(0x4000, handle, part.len() as u16, 0)?.eax as u16;
        if usize::from(written) == part.len() {
            Ok(())
        } else {
            Err(Error::Dos("the disk is full"))
        }
    })
}

/// Writes to standard output, with DOS's line ends. Control characters would act, so none goes out.
pub fn print(text: &dyn Display) {
    struct Console;

    impl Write for Console {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            text.chars().try_for_each(|letter| {
                let bytes: &[u8] = match letter {
                    '\r' => b"",
                    '\n' => b"\r\n",
                    _ if letter.is_ascii_control() => b"?",
                    _ => &[encode(letter)],
                };
                write(STANDARD_OUTPUT, bytes).map_err(|_| fmt::Error)
            })
        }
    }
    let _there_is_nowhere_to_say_so = write!(Console, "{text}");
}

/// Ends the program. The DPMI host takes its memory back.
pub(super) fn exit(level: u8) -> ! {
    // SAFETY: nothing runs after this.
    unsafe { core::arch::asm!("int 0x21", in("ax") 0x4C00 | u16::from(level), options(noreturn)) }
}
