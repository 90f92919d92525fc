/* Makes every call that can be heard, and writes the sound. twins.rs does the same in Rust. */
#include <stdio.h>
#include <stdlib.h>
#include "sb16.h"

#define Q SB16_Q16
#define FRAMES 6000
#define QUOTE(text) #text
#define LINE(number) QUOTE(number)
#define CHECK(is_true) ((is_true) ? (void)0 : fail("tour.c:" LINE(__LINE__) ": "))
/* Makes a call, and mixes what follows it. */
#define STEP(call) (CHECK((call) >= 0), mix())

static char memory[1000000];
static short noise[FRAMES];
static unsigned char wav[44 + FRAMES] = {
    'R', 'I', 'F', 'F', 0x94, 0x17, 0, 0, 'W', 'A', 'V', 'E', 'f', 'm', 't', ' ', 16, 0, 0, 0,
    1, 0, 1, 0, 0x11, 0x2B, 0, 0, 0x11, 0x2B, 0, 0, 1, 0, 8, 0, 'd', 'a', 't', 'a', 0x70, 0x17, 0, 0
};

static void fail(const char *where)
{
    fputs(where, stderr);
    fputs(sb16_last_error(), stderr);
    exit(1);
}

static void mix(void)
{
    static short out[2 * 512];
    int i;

    for (i = 0; i < 4; i++) {
        CHECK(sb16_update() == SB16_OK && sb16_fill(out, sizeof out) == SB16_OK);
        fwrite(out, sizeof out, 1, stdout);
    }
}

/* Gives the noise in odd lengths, which split frames. */
static int read_noise(void *user, short *samples, int count)
{
    int *next = (int *)user, i;

    for (i = 0; i < count && i < 77 && *next < FRAMES; i++) samples[i] = noise[(*next)++];
    return i;
}

static void sounds(sb16_sound hiss)
{
    static int next;
    sb16_sound file = sb16_load_file(wav, sizeof wav);
    sb16_voice voice;

    STEP(voice = sb16_play(file));
    CHECK(sb16_tell(voice) == 2048 * 1000 / 22050 && sb16_query(SB16_VOICES) == 1);
    STEP(sb16_unload(file));
    CHECK(sb16_is_playing(voice) == 0 && sb16_stop(voice, 0) == SB16_ERROR_ENDED);
    CHECK(sb16_play(file) == SB16_ERROR_HANDLE && sb16_unload(voice) == SB16_ERROR_HANDLE);
    STEP(sb16_play(sb16_load_pcm(wav + 44, 2000, 8000, 8, 2)));
    STEP(sb16_play(sb16_load_stream(read_noise, &next, 16000, 2)));
    STEP(voice = sb16_play(hiss));
    STEP(sb16_seek(voice, 10));
}

static void changes(sb16_sound hiss)
{
    static sb16_options how = SB16_OPTIONS_DEFAULTS;
    sb16_group outer = sb16_add_group(SB16_MASTER);
    sb16_voice voice;

    how.flags = SB16_LOOP | SB16_PSD | SB16_SINC;
    how.group = sb16_add_group(outer);
    how.gain_q16 = Q(0.75);
    how.pan_q16 = Q(-0.25);
    how.pitch_q16 = Q(1.25);
    how.low_pass_hz = 5000;
    how.offset_ms = 20;
    how.fade_ms = 30;
    how.loop_start = 1000;
    how.loop_end = 3000;
    how.psd_frames = 200;
    STEP(voice = sb16_play_with(hiss, &how));
    STEP(sb16_set_psd(voice, 50));
    STEP(sb16_set_gain(outer, sb16_gain_from_db(Q(-6)), 40));
    STEP(sb16_set_pan(voice, Q(0.5), 50));
    STEP(sb16_set_pitch(how.group, Q(0.5), 60));
    STEP(sb16_set_low_pass(voice, 800, 70));
    STEP(sb16_set_low_pass(voice, 0, 20));
    STEP(sb16_pause(outer, 30));
    STEP(sb16_resume(outer, 40));
    STEP(sb16_set_gain(voice, Q(8), 0));
    STEP(sb16_set_gain(SB16_MASTER, Q(2), 10));
    STEP(sb16_set_gain(SB16_MASTER, SB16_ONE, 0));
    STEP(sb16_leave_loop(voice));
    STEP(sb16_stop(outer, 50));
}

static void world(sb16_sound hiss)
{
    static sb16_options how = SB16_OPTIONS_DEFAULTS;
    sb16_voice voice;
    sb16_door door;

    how.flags = SB16_LOOP | SB16_3D;
    how.x_q16 = Q(6);
    how.y_q16 = Q(2);
    how.z_q16 = Q(1);
    how.near_q16 = Q(2);
    how.far_q16 = Q(7);
    STEP(voice = sb16_play_with(hiss, &how));
    STEP(sb16_set_air(Q(8)));
    STEP(sb16_move_listener(Q(1), Q(3), Q(1.5), 80));
    STEP(sb16_add_room(0, 0, 0, Q(4), Q(5), Q(3), SB16_WOOD));
    STEP(sb16_add_room(Q(4), Q(0.5), Q(-0.25), Q(3), Q(4), Q(2.5), SB16_MATERIAL(30, 60)));
    STEP(door = sb16_add_door(Q(4), Q(1), Q(4), Q(2), Q(2), Q(15)));
    STEP(sb16_open_door(door, Q(0.125), 50));
    STEP(sb16_add_wall(Q(2), Q(1), Q(2.5), Q(4), Q(9)));
    STEP(sb16_move_source(voice, Q(3), Q(4), Q(2), 90));
    STEP(sb16_set_cone(voice, Q(45), Q(90), Q(300), Q(0.25)));
    STEP(sb16_turn_listener(Q(-70.5), 60));
    STEP(sb16_set_source(voice, Q(2.75), Q(3.5), Q(1.5)));
    STEP(sb16_set_listener(Q(1.25), Q(2.5), Q(1), Q(20)));
    how.flags = SB16_LOOP | SB16_HRTF;
    how.group = sb16_add_group(SB16_MASTER);
    how.x_q16 = Q(0.5);
    STEP(sb16_play_with(hiss, &how));
    STEP(sb16_tilt_listener(Q(30), Q(-15), 40));
    STEP(sb16_reset(how.group));
    CHECK(sb16_open_door(door, 0, 0) == SB16_ERROR_HANDLE);
    STEP(sb16_reset(SB16_NONE));
}

int main(void)
{
    static sb16_config config = SB16_CONFIG_DEFAULTS;
    unsigned seed = 1;
    sb16_sound hiss;
    int i;

    for (i = 0; i < FRAMES; i++) {
        seed = seed * 1664525 + 1013904223;
        noise[i] = (short)((int)(seed >> 18) - 8192);
        wav[44 + i] = (unsigned char)(seed >> 24);
    }
    config.flags = SB16_NO_CARD | SB16_LIMITER;
    CHECK(sb16_open(NULL, sizeof memory, &config) == SB16_ERROR_NULL);
    CHECK(sb16_bytes_needed(&config) < (int)sizeof memory);
    CHECK(sb16_open(memory + 1, sizeof memory - 1, &config) == SB16_OK);
    CHECK(*sb16_card_name() == 0 && *sb16_error_text(SB16_ERROR_FULL) != 0);
    hiss = sb16_load_pcm(noise, sizeof noise, 22050, 16, 1);
    sounds(hiss);
    changes(hiss);
    world(hiss);
    sb16_close();
    return 0;
}
