import java.io.File;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import tla2sany.semantic.ExprNode;
import tlc2.tool.Action;
import tlc2.tool.StateVec;
import tlc2.tool.TLCState;
import tlc2.tool.impl.FastTool;
import tlc2.tool.impl.Tool;
import tlc2.value.IValue;
import util.SimpleFilenameToStream;

/** Runs TLC's evaluator on modules of the working folder, and writes NAME.tlc for each: {@code MODE NAME...}. */
public final class Driver {
    private static final int WALK_LENGTH = 6;

    public static void main(String[] arguments) throws Exception {
        for (String name : List.of(arguments).subList(1, arguments.length)) {
            Tool tool = new FastTool(name, name, new SimpleFilenameToStream());
            File partial = new File(name + ".partial");
            try (PrintWriter out = new PrintWriter(partial, "UTF-8")) {
                if (arguments[0].equals("evaluate")) {
                    evaluate(tool, out);
                } else {
                    walk(tool, out);
                }
            }
            partial.renameTo(new File(name + ".tlc"));
        }
        System.exit(0);
    }

    /** One line for each assumption: its value, or its error after a `!`. */
    private static void evaluate(Tool tool, PrintWriter out) {
        for (ExprNode assumption : tool.getAssumptions()) {
            try {
                IValue value = tool.eval(assumption);
                value.deepNormalize();
                out.println(value.toString().replaceAll("\\s+", " "));
            } catch (RuntimeException | StackOverflowError error) {
                out.println("!" + String.valueOf(error.getMessage()).replaceAll("\\s+", " "));
            }
        }
    }

    /** One line for each initial state: `Shown` in each state of a random walk from it. */
    private static void walk(Tool tool, PrintWriter out) {
        Random random = new Random(0);
        ExprNode shown = tool.getSpecProcessor().getRootModule().getOpDef("Shown").getBody();
        StateVec initial = tool.getInitStates();
        for (int index = 0; index < initial.size(); index++) {
            List<String> walk = new ArrayList<>();
            TLCState state = initial.elementAt(index);
            while (walk.size() <= WALK_LENGTH) {
                state.deepNormalize();
                walk.add(tool.eval(shown, tlc2.util.Context.Empty, state).toString().replaceAll("\\s+", " "));
                List<TLCState> successors = new ArrayList<>();
                for (Action action : tool.getActions()) {
                    StateVec found = tool.getNextStates(action, state);
                    for (int next = 0; next < found.size(); next++) {
                        successors.add(found.elementAt(next));
                    }
                }
                if (successors.isEmpty()) {
                    break;
                }
                state = successors.get(random.nextInt(successors.size()));
            }
            out.println("<<" + String.join(", ", walk) + ">>");
        }
    }
}
