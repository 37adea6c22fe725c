    private boolean hasHitWall, wasShot;

    private void assumeEnemy() {
        enemyDistance = UNSEEN;
    }

    private void notice(ScannedRobotEvent scan) {}

    @Override
    public void onHitWall(HitWallEvent event) {
        hasHitWall = true;
    }

    @Override
    public void onHitByBullet(HitByBulletEvent event) {
        wasShot = true;
    }

    private static int quarter(double angle) {
        return (int) ((Math.toDegrees(angle) + 405) / 90) % 4;
    }

    private float[] observe() {
        float[] inputs = new float[INPUTS];
        inputs[quarter(getHeadingRadians())] = 1;
        inputs[4 + Math.min(19, (int) (enemyDistance / BAND))] = 1;
        inputs[24 + quarter(enemyBearing)] = 1;
        inputs[hasHitWall ? 29 : 28] = 1;
        inputs[wasShot ? 31 : 30] = 1;
        return inputs;
    }

    private void act(int action) {
        hasHitWall = wasShot = false;
        setAhead(action == 0 || action == 2 || action == 3 ? STRIDE : -STRIDE);
        if (action >= 2) setTurnRightRadians(action % 2 == 0 ? -SWERVE : SWERVE);
        double power = Math.min(POWER_DISTANCE / enemyDistance, Rules.MAX_BULLET_POWER);
        aim(intercept(getX(), getY(), power, age() - LAG, Double.NEGATIVE_INFINITY));
        if (getGunHeat() == 0) setFire(power);
    }
