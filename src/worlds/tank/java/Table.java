    // The model is a temperature, what each input adds to the state, and each state's values.
    private int choose(float[] inputs) {
        int state = 0;
        for (int input = 0; input < INPUTS; input++) {
            if (inputs[input] > 0) state += MODEL.getInt(4 * (1 + input));
        }
        float[] values = new float[OUTPUTS];
        for (int action = 0; action < OUTPUTS; action++) {
            values[action] = MODEL.getFloat(4 * (1 + INPUTS + state * OUTPUTS + action));
        }
        int best = firstMaximum(values, 0);
        float temperature = MODEL.getFloat(0);
        if (temperature == 0) return best;
        double[] totals = new double[OUTPUTS];
        double total = 0;
        for (int action = 0; action < OUTPUTS; action++) {
            totals[action] = total += Math.exp((values[action] - values[best]) / temperature);
        }
        double mark = Math.random() * total;
        for (int action = 0; action < OUTPUTS; action++) {
            if (totals[action] > mark) return action;
        }
        return best;
    }
