    // Which way it orbits the enemy: 1 for anticlockwise, or -1.
    private double sign = 1;
    // The power of the shot that the gun is turning for, or zero.
    private double aimed;
    // The enemy's last shot. Its speed is zero before the first.
    private double shotSpeed;
    private long shotTurn, steadySince;

    private void assumeEnemy() {
        enemyX = getBattleFieldWidth() / 2;
        enemyY = getBattleFieldHeight() / 2;
    }

    private void notice(ScannedRobotEvent scan) {
        double loss = enemyEnergy - scan.getEnergy();
        if (loss > LEAST_POWER - SLACK && loss < MOST_POWER + SLACK) {
            shotTurn = getTime();
            shotSpeed = Rules.getBulletSpeed(loss);
        }
        if (scan.getVelocity() != enemySpeed) steadySince = getTime();
    }

    private double wall(double course) {
        double x = Math.sin(course), y = Math.cos(course);
        double roomX = (x > 0 ? getBattleFieldWidth() - getX() : getX()) - HALF_SIDE;
        double roomY = (y > 0 ? getBattleFieldHeight() - getY() : getY()) - HALF_SIDE;
        double room = Math.min(roomX / Math.max(Math.abs(x), 1e-9), roomY / Math.max(Math.abs(y), 1e-9));
        return 1 - Math.min(room / FEELER, 1);
    }

    private float[] observe() {
        double distance = Math.max(Math.hypot(enemyX - getX(), enemyY - getY()), 1);
        double inward = towardEnemy(), eighth = sign * Math.PI / 4, onward = inward + 2 * eighth;
        double[] exact = {
            Math.min(distance / MIDDLE_DISTANCE - 1, 2),
            getEnergy() / FULL_ENERGY,
            enemyEnergy / FULL_ENERGY,
            getVelocity() / TOP_SPEED * Math.cos(getHeadingRadians() - onward),
            enemySpeed / TOP_SPEED * Math.cos(enemyHeading - onward),
            -enemySpeed / TOP_SPEED * Math.cos(enemyHeading - inward),
            Math.abs(turnRate / BODY_RATE),
            Math.min((getTime() - steadySince) / STEADY_TURNS, 1),
            Math.min(getGunHeat(), 1),
            shotSpeed == 0 ? 0 : Math.max(1 - (getTime() - shotTurn) * shotSpeed / distance, 0),
            wall(inward + eighth), wall(inward + 2 * eighth), wall(inward + 3 * eighth),
            wall(inward - eighth), wall(inward - 2 * eighth), wall(inward - 3 * eighth),
        };
        float[] inputs = new float[INPUTS];
        for (int input = 0; input < INPUTS; input++) inputs[input] = (float) exact[input];
        return inputs;
    }

    private void act(int action) {
        int course = action / (int) GUNS, gun = action % (int) GUNS;
        if (course >= 3) sign = -sign;
        double swerve = Utils.normalRelativeAngle(towardEnemy() + sign * Math.PI / 4 * (1 + course % 3) - getHeadingRadians());
        boolean isAhead = Math.abs(swerve) <= Math.PI / 2;
        setTurnRightRadians(isAhead ? swerve : Utils.normalRelativeAngle(swerve + Math.PI));
        setAhead(isAhead ? STRIDE : -STRIDE);

        if (aimed > 0 && getGunTurnRemainingRadians() == 0 && age() <= FRESH_TURNS && getGunHeat() == 0) setFire(aimed);
        aimed = gun == 0 ? 0 : gun % 2 == 1 ? LIGHT : HEAVY;
        double x = getX() + getVelocity() * Math.sin(getHeadingRadians());
        double y = getY() + getVelocity() * Math.cos(getHeadingRadians());
        if (aimed == 0 || getGunHeat() >= LEADING_TURNS * getGunCoolingRate()) aim(towardEnemy());
        else aim(gun > 2 ? intercept(x, y, aimed, age(), HALF_SIDE) : Math.atan2(enemyX - x, enemyY - y));
    }
