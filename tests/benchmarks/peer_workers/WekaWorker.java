// Fits JRip, PART or J48 on request. The protocol is described in __init__.py.

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import weka.classifiers.Classifier;
import weka.classifiers.rules.JRip;
import weka.classifiers.rules.PART;
import weka.classifiers.rules.Rule;
import weka.classifiers.trees.J48;
import weka.core.Attribute;
import weka.core.FastVector;
import weka.core.Instance;
import weka.core.Instances;

public class WekaWorker {
    static double[] numbers(String line) {
        return Arrays.stream(line.split(","))
            .mapToDouble(cell -> cell.equals("nan") ? Double.NaN : Double.parseDouble(cell))
            .toArray();
    }

    static Instances read(String path) throws Exception {
        List<String> lines = Files.readAllLines(Path.of(path));
        FastVector attributes = new FastVector();
        for (double size : numbers(lines.get(0))) {
            FastVector values = new FastVector();
            for (int value = 0; value < size; value++) values.addElement("v" + value);
            String name = "a" + attributes.size();
            attributes.addElement(size == 0 ? new Attribute(name) : new Attribute(name, values));
        }
        Instances table = new Instances("table", attributes, lines.size());
        table.setClassIndex(attributes.size() - 1);
        for (String line : lines.subList(1, lines.size())) table.add(new Instance(1, numbers(line)));
        return table;
    }

    static Classifier create(String name) {
        return name.equals("JRip") ? new JRip() : name.equals("PART") ? new PART() : new J48();
    }

    static double rules(Classifier model) {
        if (model instanceof JRip) return ((JRip) model).getRuleset().size();
        if (model instanceof PART) return ((PART) model).measureNumRules();
        return ((J48) model).measureNumLeaves();
    }

    // PART and J48 show their tests only in print: one to a line, a leaf's line with a colon.
    static double conditions(Classifier model) {
        if (model instanceof JRip) {
            return Arrays.stream(((JRip) model).getRuleset().toArray())
                .mapToDouble(rule -> ((Rule) rule).size()).sum();
        }
        return model.toString().lines()
            .filter(line -> line.matches("[| ]*a\\d+ .*"))
            .filter(line -> model instanceof PART || line.contains(":"))
            .mapToLong(line -> 1 + line.chars().filter(letter -> letter == '|').count())
            .sum();
    }

    static String measure(Classifier model, Instances table, String isTest) throws Exception {
        Instances train = new Instances(table, 0), test = new Instances(table, 0);
        for (int row = 0; row < table.numInstances(); row++) {
            (isTest.charAt(row) == '1' ? test : train).add(table.instance(row));
        }
        ThreadMXBean clock = ManagementFactory.getThreadMXBean();
        long start = clock.getCurrentThreadCpuTime();
        model.buildClassifier(train);
        double seconds = (clock.getCurrentThreadCpuTime() - start) / 1e9;
        double right = 0;
        for (int row = 0; row < test.numInstances(); row++) {
            Instance example = test.instance(row);
            if (model.classifyInstance(example) == example.classValue()) right++;
        }
        double accuracy = right / test.numInstances();
        return accuracy + " " + rules(model) + " " + conditions(model) + " " + seconds;
    }

    public static void main(String[] arguments) throws Exception {
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in));
        String loaded = "";
        Instances table = null;
        for (String line; (line = requests.readLine()) != null; ) {
            String[] request = line.split("\t");
            if (!request[0].equals(loaded)) table = read(loaded = request[0]);
            System.out.println(measure(create(arguments[0]), table, request[1]));
        }
    }
}
