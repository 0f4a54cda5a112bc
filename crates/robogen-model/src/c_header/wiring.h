#define SWARM_QD_SENSORS @SENSORS@
#define SWARM_QD_OUTPUTS @OUTPUTS@
/* Whether every ray has color inputs, even one that sees no color. */
#define SWARM_QD_HAS_SLOTS @SLOTS@
#define SWARM_QD_UNITS @UNITS@
#define SWARM_QD_HAS_FEEDBACK @FEEDBACK@
#define SWARM_QD_HAS_READOUT @READOUT@

/* The units' values at the last step. */
static float swarm_qd_units[SWARM_QD_UNITS];

/* Makes the controller forget, as at the start of a lifetime. */
static inline void swarm_qd_reset(void) {
    for (int unit = 0; unit < SWARM_QD_UNITS; unit++) swarm_qd_units[unit] = 0.0f;
}

static inline float swarm_qd_tanh(float sum) { return 2.0f * swarm_qd_logistic(2.0f * sum) - 1.0f; }

static inline void swarm_qd_decide(const float inputs[SWARM_QD_INPUTS], float outputs[SWARM_QD_OUTPUTS]) {
    float sums[SWARM_QD_UNITS];
    long next = 0;
    int input = 0;
    for (int unit = 0; unit < SWARM_QD_UNITS; unit++) sums[unit] = SWARM_QD_WEIGHT(next++);
    for (int sensor = 0; sensor < SWARM_QD_SENSORS; sensor++) {
        const int colors = sensor < SWARM_QD_RAYS && (SWARM_QD_HAS_SLOTS || swarm_qd_ray_sees_color[sensor]) ? 7 : 0;
        const float level = inputs[input++];
        int color = 0;
        while (color < colors && inputs[input + color] == 0.0f) color++;
        if (level != 0.0f || color < colors) {
            const long row = next + 2L * color * SWARM_QD_UNITS;
            for (int unit = 0; unit < SWARM_QD_UNITS; unit++)
                sums[unit] += level * SWARM_QD_WEIGHT(row + unit) + SWARM_QD_WEIGHT(row + SWARM_QD_UNITS + unit);
        }
        input += colors;
        next += 2L * (colors + 1) * SWARM_QD_UNITS;
    }
#if SWARM_QD_HAS_FEEDBACK
    for (int from = 0; from < SWARM_QD_UNITS; from++)
        for (int unit = 0; unit < SWARM_QD_UNITS; unit++) sums[unit] += swarm_qd_units[from] * SWARM_QD_WEIGHT(next++);
#endif
    for (int unit = 0; unit < SWARM_QD_UNITS; unit++) swarm_qd_units[unit] = swarm_qd_tanh(sums[unit]);
    for (int output = 0; output < SWARM_QD_OUTPUTS; output++) {
#if SWARM_QD_HAS_READOUT
        float sum = SWARM_QD_WEIGHT(next + (long)SWARM_QD_UNITS * SWARM_QD_OUTPUTS + output);
        for (long unit = 0; unit < SWARM_QD_UNITS; unit++)
            sum += swarm_qd_units[unit] * SWARM_QD_WEIGHT(next + unit * SWARM_QD_OUTPUTS + output);
        outputs[output] = swarm_qd_tanh(sum);
#else
        outputs[output] = swarm_qd_units[output];
#endif
    }
@SCALING@}
