/* Plays a stream through the card, twice, and prints how that went. With CROWD set, it adds more
   moving voices than a slow PC can mix. With QUIT set, the stream's reader exits part of the way. */
#include <stdio.h>
#include <stdlib.h>
#include "sb16.h"

#define SECONDS 6

static char memory[1000000];
static short hum[100];
static unsigned seed, frames_left;

static void show(const char *name, unsigned value)
{
    static char digits[12];
    int at = 11;

    do digits[--at] = (char)('0' + value % 10);
    while (value /= 10);
    fputs(name, stdout);
    fputs(digits + at, stdout);
    fputs("\n", stdout);
}

/* A sum of what DOS must get back: the IRQs' vectors and masks, and its free memory. */
static unsigned dos_state(void)
{
    unsigned sum = 0, irq, a, b, c, d;
    unsigned char mask;

    for (irq = 0; irq < 16; irq++) {
        __asm__ volatile("int $0x31" : "=a"(a), "=b"(b), "=c"(c), "=d"(d) : "a"(0x400));
        b = irq < 8 ? (d >> 8 & 0xFF) + irq : (d & 0xFF) + irq - 8;
        __asm__ volatile("int $0x31" : "=a"(a), "=c"(c), "=d"(d) : "a"(0x204), "b"(b));
        __asm__ volatile("inb %w1, %0" : "=a"(mask) : "d"(irq < 8 ? 0x21 : 0xA1));
        sum = (sum * 31 + (c & 0xFFFF)) * 31 + d + mask;
    }
    /* Asking for too much tells how much there is. */
    __asm__ volatile("int $0x31" : "=a"(a), "=b"(b) : "a"(0x100), "b"(0xFFFF));
    return sum * 31 + (b & 0xFFFF);
}

static int read_noise(void *user, short *samples, int count)
{
    int i;

    (void)user;
    if (frames_left < 22050 && getenv("QUIT")) exit(0);
    for (i = 0; i < count && frames_left; i++, frames_left--) {
        seed = seed * 1664525 + 1013904223;
        samples[i] = (short)((int)(seed >> 16) - 32768);
    }
    return i;
}

static void add_crowd(void)
{
    static sb16_options how = SB16_OPTIONS_DEFAULTS;
    sb16_sound sound = sb16_load_pcm(hum, sizeof hum, 11025, 16, 1);
    int i;

    sb16_add_room(0, 0, 0, SB16_Q16(20), SB16_Q16(9), SB16_Q16(3), SB16_BRICK);
    how.flags = SB16_LOOP | SB16_HRTF;
    how.priority = 0;
    for (i = 0; i < 16; i++)
        sb16_move_source(sb16_play_with(sound, &how), i * SB16_ONE, SB16_Q16(8), SB16_ONE, 9000);
}

static int play(void)
{
    static sb16_config config = SB16_CONFIG_DEFAULTS;
    sb16_voice voice;
    int result, early = 0;

    config.blaster = getenv("BLASTER");
    if ((result = sb16_open(memory, sizeof memory, &config)) < 0) return result;
    fputs(sb16_card_name(), stdout);
    show("\nbits ", (unsigned)sb16_query(SB16_BITS));
    seed = 1;
    frames_left = SECONDS * 22050;
    voice = sb16_play(sb16_load_stream(read_noise, NULL, 22050, 1));
    if (getenv("CROWD")) add_crowd();
    while ((result = sb16_update()) == SB16_OK && sb16_is_playing(voice) > 0)
        if (sb16_tell(voice) < SECONDS * 500) early = sb16_query(SB16_UNDERRUNS);
    show("underruns ", (unsigned)sb16_query(SB16_UNDERRUNS));
    show("in the second half ", (unsigned)(sb16_query(SB16_UNDERRUNS) - early));
    show("shed ", (unsigned)sb16_query(SB16_SHED));
    return result;
}

int main(void)
{
    unsigned before = dos_state();
    int round, result;

    atexit(sb16_close);
    for (round = 0; round < 2; round++) {
        if ((result = play()) < 0) {
            fputs(sb16_last_error(), stdout);
            show("\nerror -", (unsigned)-result);
        }
        sb16_close();
        show("restored ", dos_state() == before);
    }
    return 0;
}
