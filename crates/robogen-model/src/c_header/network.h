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
@SCALING@}
