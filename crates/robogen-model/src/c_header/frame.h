/* An evolved controller: @ORIGIN@.
 *
 * At each step, call swarm_qd_clear, then swarm_qd_see for each ray that hits something, @FLOOR_STEP@ call swarm_qd_decide.@NOTES@ */
#ifndef SWARM_QD_CONTROLLER_H
#define SWARM_QD_CONTROLLER_H

#define SWARM_QD_INPUTS @INPUTS@
#define SWARM_QD_HIDDEN @HIDDEN@
#define SWARM_QD_RAYS @RAYS@
/* -1 if the robot has no floor detector. */
#define SWARM_QD_FLOOR_INPUT (@FLOOR@)

#ifdef __AVR__
#include <avr/pgmspace.h>
#define SWARM_QD_IN_FLASH PROGMEM
#define SWARM_QD_WEIGHT(index) pgm_read_float(&swarm_qd_weights[index])
#else
#define SWARM_QD_IN_FLASH
#define SWARM_QD_WEIGHT(index) swarm_qd_weights[index]
#endif

enum { SWARM_QD_A, SWARM_QD_B, SWARM_QD_C, SWARM_QD_D, SWARM_QD_E, SWARM_QD_WALL, SWARM_QD_ROBOT };

/* For each ray: where it points, to the left of ahead; its length in meters; its proximity input; and
 * whether seven color inputs follow that one. */
static const float swarm_qd_ray_degrees[] = {@DEGREES@};
static const float swarm_qd_ray_range[] = {@RANGES@};
static const int swarm_qd_ray_input[] = {@FIRST_INPUTS@};
static const char swarm_qd_ray_sees_color[] = {@SEES_COLOR@};

/* How far each color is seen, as a share of a ray's length; 0 if its sensors are off. */
static const float swarm_qd_color_range[] = {
    @SHARES@};

/* @ORDER@ */
static const float swarm_qd_weights[] SWARM_QD_IN_FLASH = {
    @WEIGHTS@};

static inline void swarm_qd_clear(float inputs[SWARM_QD_INPUTS]) {
    for (int input = 0; input < SWARM_QD_INPUTS; input++) inputs[input] = 0.0f;
}

/* The nearest thing in a ray's way is this many meters off, and has this color. */
static inline void swarm_qd_see(float inputs[SWARM_QD_INPUTS], int ray, float meters, int color) {
    if (ray < 0 || ray >= SWARM_QD_RAYS || !(meters <= swarm_qd_ray_range[ray])) return;
    float proximity = 1.0f - meters / swarm_qd_ray_range[ray];
    inputs[swarm_qd_ray_input[ray]] = proximity;
    if (swarm_qd_ray_sees_color[ray] && color >= SWARM_QD_A && color <= SWARM_QD_ROBOT &&
        swarm_qd_color_range[color] > 0.0f && proximity >= 1.0f - swarm_qd_color_range[color])
        inputs[swarm_qd_ray_input[ray] + 1 + color] = 1.0f;
}

static inline float swarm_qd_logistic(float sum) {
    /* e to the minus |sum|, as so many halvings times a short series. */
    float size = sum < 0.0f ? -sum : sum, small = 1.0f;
    if (!(size < 30.0f)) size = 30.0f;
    int halvings = (int)(size * 1.44269504f + 0.5f);
    float rest = (float)halvings * 0.693147181f - size;
    for (int term = 7; term > 0; term--) small = 1.0f + small * rest / (float)term;
    while (halvings-- > 0) small *= 0.5f;
    return (sum < 0.0f ? small : 1.0f) / (1.0f + small);
}

/* Sets the translational and the rotational speed (positive turns left), each from -1 to 1. The
 * wheels get forward - turn and forward + turn, scaled down together if either is past 1. */
@DECIDE@
#endif
