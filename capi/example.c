/* A buzz flies past in a room. Under DOS the card plays it; elsewhere it goes to standard output. */
#include <stdio.h>
#include <stdlib.h>
#include "sb16.h"

static char memory[1024 * 1024];
static short saw[2 * 22050], out[2 * 1024];

static int check(int result)
{
    if (result < 0) {
        fputs(sb16_last_error(), stderr);
        exit(1);
    }
    return result;
}

int main(void)
{
    sb16_config config = SB16_CONFIG_DEFAULTS;
    sb16_options how = SB16_OPTIONS_DEFAULTS;
    sb16_voice fly;
    int i;

    for (i = 0; i < 2 * 22050; i++) saw[i] = (short)(i % 100 * 200 - 10000);
    config.blaster = getenv("BLASTER");
    check(sb16_open(memory, sizeof memory, &config));
    atexit(sb16_close);
    check(sb16_add_room(SB16_Q16(-4), SB16_Q16(-3), SB16_Q16(-1.5),
                        SB16_Q16(8), SB16_Q16(6), SB16_Q16(3), SB16_CURTAIN));
    how.flags = SB16_3D;
    how.x_q16 = SB16_Q16(-3);
    how.y_q16 = SB16_Q16(1);
    fly = check(sb16_play_with(check(sb16_load_pcm(saw, sizeof saw, 22050, 16, 1)), &how));
    check(sb16_move_source(fly, SB16_Q16(3), SB16_Q16(1), 0, 2000));
    while (check(sb16_update()) == SB16_OK && sb16_is_playing(fly) > 0)
        if (sb16_fill(out, sizeof out) == SB16_OK) fwrite(out, sizeof out, 1, stdout);
    return 0;
}
