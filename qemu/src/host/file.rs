//! Files in memory, named as on a FAT disk.

/// A file to put on the disk.
#[derive(Clone, Debug)]
pub struct File {
    /// Its path on the disk, with `/` or `\` after each folder.
    pub name: String,
    /// Its contents.
    pub bytes: Vec<u8>,
}

/// Whether two file names mean the same file on a FAT disk.
pub fn same_name(a: &str, b: &str) -> bool {
    let fold = |name: &str| name.to_uppercase().replace('\\', "/");
    fold(a) == fold(b)
}

/// The one of `files` that is called `name`.
pub fn find<'a>(files: &'a [File], name: &str) -> Option<&'a File> {
    files.iter().find(|file| same_name(&file.name, name))
}
