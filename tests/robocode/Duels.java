import java.io.File;
import java.lang.management.ManagementFactory;
import robocode.control.*;
import robocode.control.events.*;
import robocode.control.snapshot.*;

/**
 * Plays duels in Robocode, headless. Its arguments are a home folder, a count of rounds, and then pairs of robots.
 * For each pair it prints a line of JSON. Without the property `watch`, it looks at no turn, so as not to slow any.
 */
public class Duels extends BattleAdaptor {
    private final boolean isWatching = Boolean.getBoolean("watch");
    private final StringBuilder rounds = new StringBuilder();
    private boolean isDecided;
    private long turns;

    @Override
    public void onRoundStarted(RoundStartedEvent event) {
        isDecided = false;
    }

    @Override
    public void onTurnEnded(TurnEndedEvent event) {
        if (!isWatching || isDecided) return;
        IRobotSnapshot[] robots = event.getTurnSnapshot().getRobots();
        boolean hasLost = robots[0].getState().isDead(), hasKilled = robots[1].getState().isDead();
        if (hasLost || hasKilled) {
            isDecided = true;
            rounds.append(rounds.length() > 0 ? "," : "");
            rounds.append("[" + (hasKilled && !hasLost ? 1 : 0) + "," + event.getTurnSnapshot().getTurn() + "]");
        }
    }

    @Override
    public void onRoundEnded(RoundEndedEvent event) {
        turns = event.getTotalTurns();
    }

    @Override
    public void onBattleError(BattleErrorEvent event) {
        System.err.println(event.getError());
        System.exit(1);
    }

    public static void main(String[] arguments) {
        RobocodeEngine.setLogMessagesEnabled(false);
        RobocodeEngine engine = new RobocodeEngine(new File(arguments[0]));
        var system = ManagementFactory.getPlatformMXBean(com.sun.management.OperatingSystemMXBean.class);
        for (int first = 2; first < arguments.length; first += 2) {
            RobotSpecification[] robots = engine.getLocalRepository(arguments[first] + "," + arguments[first + 1]);
            if (robots.length != 2) throw new IllegalArgumentException(arguments[first] + " or its opponent is missing");
            Duels duels = new Duels();
            engine.addBattleListener(duels);
            long began = system.getProcessCpuTime();
            engine.runBattle(new BattleSpecification(Integer.parseInt(arguments[1]), new BattlefieldSpecification(), robots), true);
            double seconds = (system.getProcessCpuTime() - began) / 1e9;
            engine.removeBattleListener(duels);
            System.out.println("{\"turns\":" + duels.turns + ",\"seconds\":" + seconds + ",\"rounds\":[" + duels.rounds + "]}");
        }
        engine.close();
        System.exit(0);
    }
}
