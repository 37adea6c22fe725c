// A robot for duels in Robocode, which plays as a model trained in snakepit does.
// It belongs in a folder `snakepit` among Robocode's robots, and needs no other file.
package snakepit;

import java.nio.ByteBuffer;
import java.util.Base64;
import robocode.*;
import robocode.util.Utils;

public class ROBOT_NAME extends AdvancedRobot {
    // CONSTANTS

    // The last scan, and the change of the enemy's heading in a turn.
    private double enemyX, enemyY, enemyBearing, enemyDistance, enemyEnergy, enemyHeading, enemySpeed, turnRate;
    private long scanTurn;

    @Override
    public void run() {
        setAdjustGunForRobotTurn(true);
        setAdjustRadarForRobotTurn(true);
        setAdjustRadarForGunTurn(true);
        assumeEnemy();
        turnRadarRightRadians(2 * Math.PI);
        while (true) {
            double error = Utils.normalRelativeAngle(towardEnemy() - getRadarHeadingRadians());
            setTurnRadarRightRadians(age() > FRESH_TURNS ? SWEEP : error + (error > 0 ? OVERSHOOT : -OVERSHOOT));
            act(choose(observe()));
            execute();
        }
    }

    @Override
    public void onScannedRobot(ScannedRobotEvent scan) {
        notice(scan);
        double direction = getHeadingRadians() + scan.getBearingRadians();
        turnRate = Utils.normalRelativeAngle(scan.getHeadingRadians() - enemyHeading) / Math.max(1, getTime() - scanTurn);
        scanTurn = getTime();
        enemyBearing = scan.getBearingRadians();
        enemyDistance = scan.getDistance();
        enemyX = getX() + enemyDistance * Math.sin(direction);
        enemyY = getY() + enemyDistance * Math.cos(direction);
        enemyEnergy = scan.getEnergy();
        enemyHeading = scan.getHeadingRadians();
        enemySpeed = scan.getVelocity();
    }

    private long age() {
        return getTime() - scanTurn;
    }

    private double towardEnemy() {
        return Math.atan2(enemyX - getX(), enemyY - getY());
    }

    private void aim(double direction) {
        setTurnGunRightRadians(Utils.normalRelativeAngle(direction - getGunHeadingRadians()));
    }

    // The direction from a place to where a bullet would meet the enemy, which keeps this far from the walls.
    private double intercept(double fromX, double fromY, double power, double delay, double margin) {
        double x = enemyX, y = enemyY;
        for (int refinement = 0; refinement < REFINEMENTS; refinement++) {
            double turns = delay + Math.round(Math.hypot(x - fromX, y - fromY) / Rules.getBulletSpeed(power));
            if (Math.abs(turnRate) <= STRAIGHT) {
                x = enemyX + enemySpeed * turns * Math.sin(enemyHeading);
                y = enemyY + enemySpeed * turns * Math.cos(enemyHeading);
            } else {
                double heading = enemyHeading + turnRate * turns;
                x = enemyX + enemySpeed / turnRate * (Math.cos(enemyHeading) - Math.cos(heading));
                y = enemyY + enemySpeed / turnRate * (Math.sin(heading) - Math.sin(enemyHeading));
            }
            x = Math.min(Math.max(x, margin), getBattleFieldWidth() - margin);
            y = Math.min(Math.max(y, margin), getBattleFieldHeight() - margin);
        }
        return Math.atan2(x - fromX, y - fromY);
    }

    private static int firstMaximum(float[] values, int start) {
        int best = 0;
        for (int index = 1; index < OUTPUTS; index++) {
            if (values[start + index] > values[start + best]) best = index;
        }
        return best;
    }

    // INTERFACE

    // CHOOSER

    private static final ByteBuffer MODEL = ByteBuffer.wrap(Base64.getDecoder().decode(String.join("", new String[] {
        // DATA
    })));
}
