//! Bootable CD images: ISO 9660 with one file, an image that El Torito has the BIOS boot as a
//! floppy or a hard disk. The same image always gives the same bytes.

use anyhow::{Result, bail};

use super::hard_disk;

const SECTOR_BYTES: usize = 2048;
const VOLUME_NAME: &[u8] = b"SB16";
const FILE_NAME: &[u8] = b"DISK.IMG;1";
/// Some drives read ahead and fail near the end of a disc; two seconds of blank sectors cure it.
const PADDING_SECTORS: u32 = 150;

// The sectors, after the 16 that are the system's.
const PRIMARY_DESCRIPTOR: u32 = 16;
const BOOT_RECORD: u32 = 17;
const TERMINATOR: u32 = 18;
const BOOT_CATALOG: u32 = 19;
const LITTLE_ENDIAN_PATHS: u32 = 20;
const BIG_ENDIAN_PATHS: u32 = 21;
const ROOT: u32 = 22;
const DISK: u32 = 23;

/// The names under which a folder lists itself and its parent.
const ITSELF: &[u8] = &[0];
const PARENT: &[u8] = &[1];
const PATH_TABLE_BYTES: u32 = 10;
const HARD_DISK_EMULATION: u8 = 4;

/// Makes a CD image that boots `disk`: a hard disk, or a 1.2 or 1.44 MB floppy.
pub fn build(disk: &[u8]) -> Result<Vec<u8>> {
    let emulation = match disk.len() {
        _ if hard_disk::partition_of(disk).is_some() => HARD_DISK_EMULATION,
        1_228_800 => 1,
        1_474_560 => 2,
        _ => bail!("a CD can boot only a 1.2 or 1.44 MB floppy image"),
    };
    let disk_bytes = u32::try_from(disk.len())?;
    let sectors = DISK + disk_bytes.div_ceil(SECTOR_BYTES as u32) + PADDING_SECTORS;
    let root = [root_record(ITSELF), root_record(PARENT), record(FILE_NAME, DISK, disk_bytes, 0)];

    let mut image = vec![0; sectors as usize * SECTOR_BYTES];
    for (sector, bytes) in [
        (PRIMARY_DESCRIPTOR, &primary_descriptor(sectors)[..]),
        (BOOT_RECORD, &boot_record()),
        (TERMINATOR, &descriptor(255)),
        (BOOT_CATALOG, &boot_catalog(emulation)),
        (LITTLE_ENDIAN_PATHS, &[&[1, 0], &ROOT.to_le_bytes()[..], &[1, 0]].concat()),
        (BIG_ENDIAN_PATHS, &[&[1, 0], &ROOT.to_be_bytes()[..], &[0, 1]].concat()),
        (ROOT, &root.concat()),
        (DISK, disk),
    ] {
        put(&mut image, sector as usize * SECTOR_BYTES, bytes);
    }
    Ok(image)
}

fn descriptor(kind: u8) -> [u8; SECTOR_BYTES] {
    let mut sector = [0; SECTOR_BYTES];
    sector[0] = kind;
    put(&mut sector, 1, b"CD001\x01");
    sector
}

fn primary_descriptor(sectors: u32) -> [u8; SECTOR_BYTES] {
    let mut sector = descriptor(1);
    sector[8..72].fill(b' '); // the system's and the volume's names
    put(&mut sector, 40, VOLUME_NAME);
    put(&mut sector, 80, &both_u32(sectors));
    put(&mut sector, 120, &[both_u16(1), both_u16(1)].concat()); // disc 1 of 1
    put(&mut sector, 128, &both_u16(SECTOR_BYTES as u16));
    put(&mut sector, 132, &both_u32(PATH_TABLE_BYTES));
    put(&mut sector, 140, &LITTLE_ENDIAN_PATHS.to_le_bytes());
    put(&mut sector, 148, &BIG_ENDIAN_PATHS.to_be_bytes());
    put(&mut sector, 156, &root_record(ITSELF));
    sector[190..813].fill(b' '); // the publisher and the like
    put(&mut sector, 813, &b"0000000000000000\0".repeat(4)); // four dates, none given
    sector[881] = 1; // the version of the folders' format
    sector
}

fn boot_record() -> [u8; SECTOR_BYTES] {
    let mut sector = descriptor(0);
    put(&mut sector, 7, b"EL TORITO SPECIFICATION");
    put(&mut sector, 71, &BOOT_CATALOG.to_le_bytes());
    sector
}

fn boot_catalog(emulation: u8) -> [u8; 64] {
    const BOOTABLE: u8 = 0x88;
    let mut catalog = [0; 64];
    // The validation entry, for an x86. Its words add up to zero.
    catalog[0] = 1;
    put(&mut catalog, 28, &0u16.wrapping_sub(1 + 0xAA55).to_le_bytes());
    put(&mut catalog, 30, &[0x55, 0xAA]);
    // The default entry: load one sector at the usual address.
    put(&mut catalog, 32, &[BOOTABLE, emulation]);
    if emulation == HARD_DISK_EMULATION {
        catalog[36] = hard_disk::FAT16;
    }
    catalog[38] = 1;
    put(&mut catalog, 40, &DISK.to_le_bytes());
    catalog
}

fn root_record(name: &[u8]) -> Vec<u8> {
    const IS_FOLDER: u8 = 2;
    record(name, ROOT, SECTOR_BYTES as u32, IS_FOLDER)
}

/// An entry of a folder.
fn record(name: &[u8], sector: u32, bytes: u32, flags: u8) -> Vec<u8> {
    const JANUARY_1_1980: [u8; 3] = [80, 1, 1];
    let mut record = vec![0; (33 + name.len()).next_multiple_of(2)];
    record[0] = record.len() as u8;
    put(&mut record, 2, &both_u32(sector));
    put(&mut record, 10, &both_u32(bytes));
    put(&mut record, 18, &JANUARY_1_1980);
    record[25] = flags;
    put(&mut record, 28, &both_u16(1)); // on disc 1
    record[32] = name.len() as u8;
    put(&mut record, 33, name);
    record
}

fn put(target: &mut [u8], offset: usize, bytes: &[u8]) {
    target[offset..][..bytes.len()].copy_from_slice(bytes);
}

/// Most numbers are stored in both byte orders.
fn both_u16(number: u16) -> Vec<u8> {
    [number.to_le_bytes(), number.to_be_bytes()].concat()
}

fn both_u32(number: u32) -> Vec<u8> {
    [number.to_le_bytes(), number.to_be_bytes()].concat()
}
