package tapgate.judge;

import java.nio.file.Path;
import java.util.List;

/** The command line. Each answer is a line of fields, with tabs between them. */
final class Main {
  private Main() {}

  static void main(String[] arguments) throws Exception {
    var words = List.of(arguments);
    if (words.size() == 2 && words.getFirst().equals("read")) {
      Reader.judgeAll(Path.of(words.get(1)).toAbsolutePath().normalize());
    } else if (words.size() > 5 && words.getFirst().equals("run")) {
      var runner = new Runner(Integer.parseInt(words.get(1)), words.get(3));
      var flows = words.stream().skip(5).map(Path::of).toList();
      runner.runAll(Path.of(words.get(4)), flows, Integer.parseInt(words.get(2)));
    } else {
      System.err.println("usage: run read FOLDER | run run PORT AT_ONCE KEY=VALUE WARM_UP FLOW...");
      System.exit(2);
    }
    // Maestro's HTTP client leaves threads behind.
    System.exit(0);
  }

  static void answer(Object... fields) {
    var texts = List.of(fields).stream().map(field -> field.toString().replaceAll("\\s+", " "));
    IO.println(String.join("\t", texts.toList()));
  }
}
