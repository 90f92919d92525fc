//! Reads one line's keywords, names and settings, and says what is wrong with them.

use super::words::{Word, Words};
use super::{Cause, Decimal};
use crate::choices::Choices;
use crate::spatial::PluginError;

/// The numbers that a setting takes, and how to say so.
#[derive(Clone, Copy)]
pub(crate) struct Range {
    pub least: Decimal,
    pub most: Decimal,
    pub whole: bool,
    pub wanted: &'static str,
}

impl Range {
    pub const fn number(least: i32, most: i32, wanted: &'static str) -> Self {
        Self { least: Decimal::whole(least), most: Decimal::whole(most), whole: false, wanted }
    }

    pub const fn whole(least: i32, most: i32, wanted: &'static str) -> Self {
        Self { whole: true, ..Self::number(least, most, wanted) }
    }

    pub const fn from(self, least: Decimal) -> Self {
        Self { least, ..self }
    }

    pub fn read(&self, text: &str) -> Option<Decimal> {
        let number = Decimal::parse(text.trim_ascii())?;
        let fits = (self.least..=self.most).contains(&number) && (number.is_whole() || !self.whole);
        fits.then_some(number)
    }
}

/// One `key=value`, which may be absent. A key on its own has an empty value.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Setting<'t>(Option<(&'t str, &'t str)>);

impl<'t> Setting<'t> {
    pub const ABSENT: Self = Self(None);

    pub fn new(key: &'t str, value: &'t str) -> Self {
        Self(Some((key, value)))
    }

    pub fn is_given(self) -> bool {
        self.0.is_some()
    }

    pub fn is_bare(self) -> bool {
        matches!(self.0, Some((_, "")))
    }

    /// What `read` makes of the value, or else an error that says what is `wanted`.
    pub fn read<T>(
        self,
        wanted: &'static str,
        read: impl FnOnce(&'t str) -> Option<T>,
    ) -> Result<Option<T>, Cause<'t>> {
        let value_of = |(key, value)| read(value).ok_or(Cause::Value { key, value, wanted });
        self.0.map(value_of).transpose()
    }

    pub fn name(self) -> Result<Option<&'t str>, Cause<'t>> {
        self.read("a name", |name| (!name.is_empty()).then_some(name))
    }

    /// The plugin that the value names, by one of the registry's look-ups.
    pub fn plugin<T>(
        self,
        find: impl FnOnce(&str) -> Result<T, PluginError>,
    ) -> Result<Option<T>, Cause<'t>> {
        let named = |word| match find(word) {
            Err(PluginError::Unknown { known }) => {
                Err(Cause::Unknown { word, known: Choices(known) })
            }
            found => Ok(found?),
        };
        self.name()?.map(named).transpose()
    }

    pub fn number(self, range: Range) -> Result<Option<Decimal>, Cause<'t>> {
        Ok(self.numbers(range)?.map(|[number]| number))
    }

    /// The number, if it is followed by `dB`.
    pub fn decibels(self, range: Range) -> Result<Option<Decimal>, Cause<'t>> {
        let number =
            self.0.and_then(|(_, value)| value.split_at_checked(value.len().checked_sub(2)?));
        match number.filter(|(_, unit)| unit.eq_ignore_ascii_case("db")) {
            Some((number, _)) => self.read(range.wanted, |_| range.read(number)),
            None => Ok(None),
        }
    }

    /// Whether the value is this word.
    pub fn is(self, word: &str) -> bool {
        self.0.is_some_and(|(_, value)| value.eq_ignore_ascii_case(word))
    }

    pub fn count(self, range: Range) -> Result<Option<usize>, Cause<'t>> {
        Ok(self.number(range)?.map(|number| number.times(1) as usize))
    }

    /// Exactly `N` numbers with commas between them.
    pub fn numbers<const N: usize>(self, range: Range) -> Result<Option<[Decimal; N]>, Cause<'t>> {
        self.read(range.wanted, |list| {
            let mut texts = list.split(',');
            let mut numbers = [Decimal::ZERO; N];
            for number in &mut numbers {
                *number = range.read(texts.next()?)?;
            }
            texts.next().is_none().then_some(numbers)
        })
    }

    pub fn choice<T: Copy>(
        self,
        wanted: &'static str,
        choices: &[(&str, T)],
    ) -> Result<Option<T>, Cause<'t>> {
        self.read(wanted, |value| {
            choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(value)).map(|choice| choice.1)
        })
    }

    /// The value's index in `known`.
    pub fn one_of(self, known: &'static [&'static str]) -> Result<Option<usize>, Cause<'t>> {
        let Some(word) = self.name()? else { return Ok(None) };
        let index = known.iter().position(|name| name.eq_ignore_ascii_case(word));
        index.map(Some).ok_or(Cause::Unknown { word, known: Choices(known) })
    }

    pub fn switch(self) -> Result<Option<bool>, Cause<'t>> {
        self.choice("on or off", &[("on", true), ("off", false), ("", true)])
    }
}

#[derive(Clone)]
pub(crate) struct Line<'t> {
    words: Words<'t>,
    /// Whether the last word may be only the first of a name that has spaces.
    is_in_name: bool,
}

impl<'t> Line<'t> {
    pub fn new(line: &'t [u8]) -> Self {
        Self { words: Words::new(line), is_in_name: false }
    }

    pub fn is_blank(&self) -> bool {
        matches!(self.words.clone().next(), Ok(None))
    }

    /// The next word, which must not be a setting.
    pub fn word(&mut self, what: &'static str) -> Result<&'t str, Cause<'t>> {
        match self.words.next()? {
            Some(word @ Word { text, value: None, is_quoted }) if !text.is_empty() => {
                self.is_in_name = !is_quoted && !word.has_extension();
                Ok(text)
            }
            _ => Err(Cause::Missing(what)),
        }
    }

    /// Which of `known` the next word is.
    pub fn keyword(&mut self, known: &'static [&'static str]) -> Result<&'static str, Cause<'t>> {
        self.is_in_name = false;
        let word = self.words.next()?.ok_or(Cause::Missing("the command"))?;
        let keyword = known[find(word, known)?];
        word.value.map_or(Ok(keyword), |_| Err(Cause::Extra("=")))
    }

    /// The rest of the line, as the setting for each of `keys`.
    #[inline(always)] // So that the array is not copied from frame to frame.
    pub fn settings<const N: usize>(
        mut self,
        keys: &'static [&'static str; N],
    ) -> Result<[Setting<'t>; N], Cause<'t>> {
        let mut settings = [Setting::ABSENT; N];
        self.read_settings(keys, &mut settings)?;
        Ok(settings)
    }

    /// The same into `settings`, which has an absent one for each key.
    #[inline(never)]
    pub fn read_settings(
        &mut self,
        keys: &'static [&'static str],
        settings: &mut [Setting<'t>],
    ) -> Result<(), Cause<'t>> {
        while let Some(word) = self.words.next()? {
            let setting = &mut settings[self.key(word, keys)?];
            if setting.is_given() {
                return Err(Cause::Twice(word.text));
            }
            *setting = Setting::new(word.text, word.value.unwrap_or(""));
        }
        Ok(())
    }

    /// Which of `keys` a setting has. A stray word may instead be the rest of a name.
    fn key(&mut self, word: Word<'t>, keys: &'static [&'static str]) -> Result<usize, Cause<'t>> {
        let was_in_name = self.is_in_name;
        self.is_in_name = word.is("as") && !word.is_quoted;
        let ends_a_file_name =
            || word.has_extension() || self.words.clone().well_formed().any(|w| w.has_extension());
        find(word, keys).map_err(|cause| match keys {
            _ if word.value.is_some() || !(was_in_name || ends_a_file_name()) => cause,
            [] => Cause::ExtraUnquoted(word.text),
            _ => Cause::UnknownUnquoted { word: word.text, known: Choices(keys) },
        })
    }
}

fn find<'t>(word: Word<'t>, known: &'static [&'static str]) -> Result<usize, Cause<'t>> {
    known.iter().position(|keyword| word.is(keyword)).ok_or(match known {
        [] => Cause::Extra(word.text),
        _ => Cause::Unknown { word: word.text, known: Choices(known) },
    })
}
