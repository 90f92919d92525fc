/*
 * sb16: a game's sound engine, and under DOS a Sound Blaster driver. docs/c.md is the manual.
 * Generated from capi/src: do not edit. MIT or Apache-2.0.
 *
 * - A negative result is an error, and the call has changed nothing.
 * - A name that ends in _q16 is 16.16 fixed point: write SB16_Q16(0.5). A frame is one sample
 *   for each channel. A gain, pan, pitch or place that is too large counts as the largest.
 * - Places are in metres: x is right, y is ahead and z is up. A facing is in degrees, clockwise
 *   from y as seen from above.
 * - Make calls from one thread at a time, and never from an interrupt. sb16_fill is the exception.
 */

#ifndef SB16_H
#define SB16_H

#include <limits.h>
#include <stddef.h>

#if INT_MAX != 2147483647
#error "sb16 needs an int of 32 bits"
#endif

#ifdef __cplusplus
extern "C" {
#endif

/** A number in Q16. The compiler works out a constant, so that needs no FPU. */
#define SB16_Q16(number) ((int)((number) * 65536))

/** A material, from the percentage of energy that a bounce loses at 500 Hz and at 4 kHz. */
#define SB16_MATERIAL(middle, treble) ((middle) * 256 + (treble))

/** For sb16_query: the output's rate. */
#define SB16_RATE_HZ 1

/** For sb16_query: the output's bits. */
#define SB16_BITS 2

/** For sb16_query: the output's channels. */
#define SB16_CHANNELS 3

/** For sb16_query: what is left of the block, for sounds. */
#define SB16_FREE_BYTES 4

/** For sb16_query: the voices in use. */
#define SB16_VOICES 5

/** For sb16_query: how often the card has played what was not mixed in time. */
#define SB16_UNDERRUNS 6

/** For sb16_query: how often work has been left out for lack of time. */
#define SB16_SHED 7

/** A material: SB16_MATERIAL(2, 5). */
#define SB16_CONCRETE ((2 * 256) + 5)

/** A material: SB16_MATERIAL(3, 7). */
#define SB16_BRICK ((3 * 256) + 7)

/** A material: SB16_MATERIAL(1, 2). */
#define SB16_TILE (256 + 2)

/** A material: SB16_MATERIAL(6, 3). */
#define SB16_PLASTER ((6 * 256) + 3)

/** A material: SB16_MATERIAL(17, 11). */
#define SB16_WOOD ((17 * 256) + 11)

/** A material: SB16_MATERIAL(18, 4). */
#define SB16_GLASS ((18 * 256) + 4)

/** A material: SB16_MATERIAL(14, 65). */
#define SB16_CARPET ((14 * 256) + 65)

/** A material: SB16_MATERIAL(55, 65). */
#define SB16_CURTAIN ((55 * 256) + 65)

/** The layout of this header's structures. Later libraries take every earlier one. */
#define SB16_VERSION 1

/** A size: 16 voices, 8 of them in 3D or with a delay of up to 4,095 frames, and one reverb bus. */
#define SB16_SMALL 1

/** A size: 32 voices, 16 of them in 3D or with a delay of up to 8,191 frames, and three buses. */
#define SB16_MEDIUM 2

/** A size: 64 voices, 32 of them in 3D or with a delay of up to 16,383 frames, and three buses. */
#define SB16_LARGE 3

/** A flag of sb16_config: lower the level when the mix would clip. */
#define SB16_LIMITER 1

/** A flag of sb16_config: leave the card alone, and call sb16_fill. Outside DOS it is implied. */
#define SB16_NO_CARD 2

/** Success. A call that returns a handle or a number returns that instead. Errors are negative. */
#define SB16_OK 0

/** A pointer is null. */
#define SB16_ERROR_NULL -1

/** A number, flag or string is out of range, or does not suit the sound or the world. */
#define SB16_ERROR_ARGUMENT -2

/** A handle is stale, or is of the wrong kind. */
#define SB16_ERROR_HANDLE -3

/** The voice has ended. A game can ignore this. */
#define SB16_ERROR_ENDED -4

/** The library is not open, or is open already, or a card is doing the filling. */
#define SB16_ERROR_STATE -5

/** Another call has not returned: this one is from a stream's reader, or from a second thread. */
#define SB16_ERROR_BUSY -6

/** The block has no gap that is big enough, or DOS cannot give or lock memory. */
#define SB16_ERROR_MEMORY -7

/** There are too many sounds, groups, rooms, doors or walls, or changes that wait to be mixed. */
#define SB16_ERROR_FULL -8

/** The file is damaged, or is of a kind that cannot be played. */
#define SB16_ERROR_FILE -9

/** No sound card was found. */
#define SB16_ERROR_NO_CARD -10

/** The card does not play. */
#define SB16_ERROR_CARD -11

/** No handle. Handles are positive. */
#define SB16_NONE 0

/** A flag of sb16_options: repeat the sound, or the loop that its file marks. */
#define SB16_LOOP 1

/** A flag of sb16_options: put it in the world, with distance, Doppler, walls and reverb. */
#define SB16_3D 2

/**
 * A flag of sb16_options: the same for headphones, with front and back, and up and down.
 * A program that uses it must credit Bill Gardner and Keith Martin, MIT Media Lab.
 */
#define SB16_HRTF 4

/** A flag of sb16_options: fold it to mono, and delay the right side by psd_frames. */
#define SB16_PSD 8

/** A flag of sb16_options: resample it cleanly, which under DOS takes some thirty times as long. */
#define SB16_SINC 16

/** 1 in Q16: a gain or a pitch that changes nothing, a metre, a degree or a decibel. */
#define SB16_ONE 65536

/** How to open the library. Start from SB16_CONFIG_DEFAULTS. */
typedef struct sb16_config {
    /** SB16_VERSION. */
    int version;
    /** SB16_LIMITER and SB16_NO_CARD, or 0. */
    int flags;
    /** The output's rate. A card plays the nearest format that it can: see sb16_query. */
    int rate_hz;
    /** 8, which are unsigned, or 16. */
    int bits;
    /** 1 or 2. */
    int channels;
    /** SB16_SMALL, SB16_MEDIUM or SB16_LARGE. */
    int size;
    /** The sounds and streams that can be loaded at once, up to 65,535. */
    int sounds;
    /** How far ahead sb16_update plans moves, or 0 to follow the pace of updates and fills. */
    int lead_ms;
    /** DOS: what each interrupt mixes. A multiple of 256, up to 2,048. */
    int buffer_frames;
    /** DOS: getenv("BLASTER"). What it leaves out, or all if it is null, is probed for. */
    const char *blaster;
} sb16_config;

/** A loaded sound or stream. It is stale once it is unloaded. */
typedef int sb16_sound;

/** Writes up to count interleaved samples, and returns how many, or 0 at the stream's end. */
typedef int (*sb16_reader)(void *user, short *samples, int count);

/** One playing of a sound. It lasts until that ends. */
typedef int sb16_voice;

/** Voices and groups that are changed as one. It lasts until sb16_close. */
typedef int sb16_group;

/** How to play a sound. Start from SB16_OPTIONS_DEFAULTS. */
typedef struct sb16_options {
    /** SB16_VERSION. */
    int version;
    /** SB16_LOOP, SB16_3D, SB16_HRTF, SB16_PSD and SB16_SINC, or 0. */
    int flags;
    /** The group that it joins. */
    sb16_group group;
    /** From 0 to 255. When voices run out, the lowest goes first. */
    int priority;
    /** From 0 to 8. */
    int gain_q16;
    /** From -1, the left, to 1. */
    int pan_q16;
    /** A ratio, from 1/64 to 16. */
    int pitch_q16;
    /** Where a low-pass takes 3 dB off, or 0 for none. */
    int low_pass_hz;
    /** How far into the sound to start. */
    int offset_ms;
    /** How long it takes to rise from silence. */
    int fade_ms;
    /** With SB16_LOOP: the first frame that repeats. */
    int loop_start;
    /** The frame after the last. With both at 0, the sound's own loop is used. */
    int loop_end;
    /** With SB16_PSD: the Phase Shift Delay, in frames of the output. */
    int psd_frames;
    /** With SB16_3D or SB16_HRTF: metres to the right. */
    int x_q16;
    /** Metres ahead. */
    int y_q16;
    /** Metres up. */
    int z_q16;
    /** The metres within which it has its full level. Beyond them it has near / distance. */
    int near_q16;
    /** The metres at which it has faded out, or 0 for no end. */
    int far_q16;
    /** Of a module, a bit for each channel that is to play, from bit 0 on; or 0 for all. */
    unsigned int channels;
} sb16_options;

/** A voice or a group. */
typedef int sb16_target;

/** A door. It lasts until sb16_reset. */
typedef int sb16_door;

/** An initialiser for sb16_config: 22,050 Hz 16-bit stereo, of medium size, for 128 sounds. */
#define SB16_CONFIG_DEFAULTS \
    { SB16_VERSION, 0, 22050, 16, 2, SB16_MEDIUM, 128, 0, 1024, (const char*)0 }

/** The group that holds every voice, and every other group. */
#define SB16_MASTER 1

/** An initialiser for sb16_options: once through, unchanged, on both sides. */
#define SB16_OPTIONS_DEFAULTS \
    { SB16_VERSION, 0, SB16_MASTER, 128, SB16_ONE, 0, SB16_ONE, 0, 0, 0, 0, 0, 0, 0, 0, 0, SB16_ONE, 0, 0 }

/** The least memory that sb16_open takes. Add what the sounds need. */
int sb16_bytes_needed(const struct sb16_config *config);

/**
 * Opens the library in a block of memory, which is its own until sb16_close.
 * Under DOS it also finds the card, locks the library and the block, and hooks the card's IRQ.
 */
int sb16_open(void *memory, size_t bytes, const struct sb16_config *config);

/**
 * Undoes sb16_open, if it is open. A card first plays out what has been mixed.
 * It suits atexit. Within another call, as from a stream's reader, it only stops the card.
 */
void sb16_close(void);

/**
 * Plans moves, reads streams and frees what was unloaded. Call it once a video frame.
 * Under DOS the first call starts the card, and the later ones watch over it.
 */
int sb16_update(void);

/**
 * Mixes the next bytes of the output, where no card does. On an error it writes zeros.
 * It never waits, and it alone may be called from an audio thread, at any time.
 */
int sb16_fill(void *out, size_t bytes);

/** A number, such as SB16_RATE_HZ or SB16_FREE_BYTES. */
int sb16_query(int what);

/** The card's name and BLASTER settings, to show. With no card it is empty. */
const char *sb16_card_name(void);

/** What a code means, in a few words. It is never null. */
const char *sb16_error_text(int code);

/**
 * The particulars of the last error, but for those of sb16_fill and SB16_ERROR_BUSY.
 * It is never null. The next error overwrites it.
 */
const char *sb16_last_error(void);

/** Loads the bytes of a WAV, VOC, MOD or S3M file. They are not needed afterwards. */
sb16_sound sb16_load_file(const void *file, size_t bytes);

/** The same, but ADPCM and the like are kept as they are, and decoded as they play. */
sb16_sound sb16_load_encoded(const void *file, size_t bytes);

/** Loads a copy of interleaved samples: unsigned if they have 8 bits, and signed if 16. */
sb16_sound sb16_load_pcm(const void *samples, size_t bytes, int rate_hz, int bits, int channels);

/**
 * Loads a sound that is read as it plays, such as music. It plays once, and cannot seek.
 * read is called from here and from sb16_update, never from an interrupt, until sb16_unload.
 */
sb16_sound sb16_load_stream(sb16_reader read, void *user, int rate_hz, int channels);

/** Stops a sound's voices. Its memory comes back in an sb16_update, once they have faded out. */
int sb16_unload(sb16_sound sound);

/** Plays a sound once through, unchanged. */
sb16_voice sb16_play(sb16_sound sound);

/** Plays a sound as the options say. */
sb16_voice sb16_play_with(sb16_sound sound, const struct sb16_options *options);

/** 1 until a voice ends, even while it is paused, and 0 from then on. Errors are negative: test > 0. */
int sb16_is_playing(sb16_voice voice);

/** How many milliseconds into its sound a voice has been mixed. */
int sb16_tell(sb16_voice voice);

/** Cross-fades to another place in the sound. */
int sb16_seek(sb16_voice voice, int to_ms);

/** Lets a voice that loops play on to the end of its sound. */
int sb16_leave_loop(sb16_voice voice);

/** Cross-fades to another Phase Shift Delay. The voice must have been played with SB16_PSD. */
int sb16_set_psd(sb16_voice voice, int frames);

/**
 * A new group inside parent, of up to 32. A group's gain and pitch multiply its members',
 * its pan is added to theirs, and the lowest low-pass is heard.
 */
sb16_group sb16_add_group(sb16_group parent);

/** Fades out and ends a voice, or all of a group's. A fade of 0 is the shortest that does not click. */
int sb16_stop(sb16_target target, int fade_ms);

/** Fades out, and holds the place. A voice plays while neither it nor any of its groups is paused. */
int sb16_pause(sb16_target target, int fade_ms);

/** Undoes sb16_pause of the same target. */
int sb16_resume(sb16_target target, int fade_ms);

/** Fades to a gain from 0 to 8. That of SB16_MASTER scales the reverb's tails too. */
int sb16_set_gain(sb16_target target, int gain_q16, int fade_ms);

/** Fades to a pan from -1, the left, to 1. */
int sb16_set_pan(sb16_target target, int pan_q16, int fade_ms);

/** Glides to a pitch from 1/64 to 16. */
int sb16_set_pitch(sb16_target target, int pitch_q16, int fade_ms);

/** Glides to a low-pass that takes 3 dB off at hz, or with 0 to none. */
int sb16_set_low_pass(sb16_target target, int hz, int fade_ms);

/** The gain, in Q16, of so many decibels. The library need not be open. */
int sb16_gain_from_db(int db_q16);

/** Moves a voice that is in 3D in a straight line. A move of 0 ms is a jump, with no Doppler. */
int sb16_move_source(sb16_voice voice, int x_q16, int y_q16, int z_q16, int over_ms);

/** For a game that moves things itself: has a voice glide here by the next sb16_update. */
int sb16_set_source(sb16_voice voice, int x_q16, int y_q16, int z_q16);

/**
 * Gives a voice that is in 3D its full level within a cone that is inner_q16 degrees wide,
 * and gain_q16 outside one of outer_q16. The widths are rounded down to whole degrees.
 */
int sb16_set_cone(sb16_voice voice, int facing_q16, int inner_q16, int outer_q16, int gain_q16);

/** Moves the listener in a straight line. They start at 0, 0, 0, and face along y. */
int sb16_move_listener(int x_q16, int y_q16, int z_q16, int over_ms);

/** Turns the listener evenly, by the short way. */
int sb16_turn_listener(int facing_q16, int over_ms);

/** Raises the listener's nose by pitch_q16 degrees, and lowers their right ear by roll_q16. */
int sb16_tilt_listener(int pitch_q16, int roll_q16, int over_ms);

/** For a game that moves things itself: has the listener glide here by the next sb16_update. */
int sb16_set_listener(int x_q16, int y_q16, int z_q16, int facing_q16);

/**
 * Adds a box-shaped room, of up to 16, from its lowest corner and its size in metres.
 * Rooms that touch are sealed from each other, except at doors.
 */
int sb16_add_room(int x_q16,
                  int y_q16,
                  int z_q16,
                  int width_q16,
                  int depth_q16,
                  int height_q16,
                  int material);

/**
 * Adds an open door, of up to 32, along a room's side. Add the rooms on both its sides first.
 * With a height of 0 it reaches the ceiling. When it is shut it takes loss_db_q16.
 */
sb16_door sb16_add_door(int x1_q16,
                        int y1_q16,
                        int x2_q16,
                        int y2_q16,
                        int height_q16,
                        int loss_db_q16);

/** Swings a door evenly, until a share of it from 0 to 1 is open. */
int sb16_open_door(sb16_door door, int open_q16, int over_ms);

/** Adds an upright wall, of up to 64. Sound bends round it, or loses loss_db_q16 through it. */
int sb16_add_wall(int x1_q16, int y1_q16, int x2_q16, int y2_q16, int loss_db_q16);

/** How much distance dulls sounds: 1 is air at 20 C and 50% humidity. It starts at 0. */
int sb16_set_air(int absorption_q16);

/**
 * For a new level: empties the world, puts the listener back, resumes every group, and ends every
 * voice outside spared, which may be SB16_NONE. Sounds, groups and their gains stay.
 */
int sb16_reset(sb16_group spared);

#ifdef __cplusplus
}
#endif

#endif
