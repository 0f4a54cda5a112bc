/* An evolved controller: edqd, simple, run 0, robot 10 of generation 0, fitness 0.154.
 *
 * At each step, call swarm_qd_clear, then swarm_qd_see for each ray that hits something, set
 * inputs[SWARM_QD_FLOOR_INPUT] to 1 if the robot is over the target area, and call swarm_qd_decide.
 * The reflexes that grip and carry are not part of it. */
#ifndef SWARM_QD_CONTROLLER_H
#define SWARM_QD_CONTROLLER_H

#define SWARM_QD_INPUTS 33
#define SWARM_QD_HIDDEN 1
#define SWARM_QD_RAYS 4
/* -1 if the robot has no floor detector. */
#define SWARM_QD_FLOOR_INPUT (32)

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
static const float swarm_qd_ray_degrees[] = {0e0f, 4.5e1f, -4.5e1f, -1.8e2f};
static const float swarm_qd_ray_range[] = {1e0f, 1e0f, 1e0f, 1e0f};
static const int swarm_qd_ray_input[] = {0, 8, 16, 24};
static const char swarm_qd_ray_sees_color[] = {1, 1, 1, 1};

/* How far each color is seen, as a share of a ray's length; 0 if its sensors are off. */
static const float swarm_qd_color_range[] = {
    1e0f, 1e0f, 1e0f, 1e0f, 1e0f, 1e0f,
    1e0f};

/* From each input to each unit, then from each hidden unit to the two outputs. */
static const float swarm_qd_weights[] SWARM_QD_IN_FLASH = {
    9.182582e-1f, -8.233365e-1f, -1.327157e-2f, -8.828933e-1f, 2.0859265e-1f, -4.4972348e-1f,
    -1.4469254e-1f, 6.615186e-2f, 8.431859e-1f, -1.2747967e-1f, 3.7360883e-1f, 6.619266e-1f,
    5.674809e-1f, 9.072279e-1f, 8.7782586e-1f, 2.035569e-1f, 6.1062384e-1f, 9.714397e-1f,
    -2.5983858e-1f, -1.9390404e-1f, -1.5781045e-2f, 7.6270795e-1f, 7.4375105e-1f, 3.7209594e-1f,
    -5.512991e-1f, -7.506428e-1f, 8.0958736e-1f, -3.556106e-1f, -4.512323e-1f, 1.3965952e-1f,
    -9.344553e-1f, -2.4507403e-2f, 8.835187e-1f, -7.073771e-1f, -8.344668e-1f};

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
static inline void swarm_qd_decide(const float inputs[SWARM_QD_INPUTS], float outputs[2]) {
    const long units = SWARM_QD_HIDDEN > 0 ? SWARM_QD_HIDDEN : 2;
    float sums[2] = {0.0f, 0.0f};
    for (long unit = 0; unit < units; unit++) {
        float sum = 0.0f;
        for (long input = 0; input < SWARM_QD_INPUTS; input++)
            if (inputs[input] != 0.0f) sum += inputs[input] * SWARM_QD_WEIGHT(input * units + unit);
#if SWARM_QD_HIDDEN > 0
        float level = swarm_qd_logistic(sum);
        for (long output = 0; output < 2; output++)
            sums[output] += level * SWARM_QD_WEIGHT(SWARM_QD_INPUTS * units + 2 * unit + output);
#else
        sums[unit] = sum;
#endif
    }
    for (int output = 0; output < 2; output++) outputs[output] = 2.0f * swarm_qd_logistic(sums[output]) - 1.0f;
}

#endif
