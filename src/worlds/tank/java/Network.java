    // The model is the count of its inputs and neurons, the first of its outputs among those, and then
    // each neuron after its sources: its place, whether it is logistic or a rectifier, the count of its
    // sources, its bias, and each source's place and weight.
    private int choose(float[] inputs) {
        ByteBuffer model = MODEL.duplicate();
        float[] sums = new float[model.getInt()], activations = new float[sums.length];
        int firstOutput = model.getInt();
        for (int input = 0; input < INPUTS; input++) activations[input] = inputs[input];
        while (model.hasRemaining()) {
            int place = model.getInt(), isLogistic = model.getInt(), sources = model.getInt();
            float sum = model.getFloat();
            for (int source = 0; source < sources; source++) sum += activations[model.getInt()] * model.getFloat();
            sums[place] = sum;
            activations[place] = isLogistic == 1 ? 1 / (1 + (float) Math.exp(-sum)) : Math.max(sum, 0);
        }
        return firstMaximum(sums, firstOutput);
    }
