#include "engine/core/random.h"
#include "engine/options/config_file.h"
#include "engine/options/option.h"
#include "tests/support/qt_test.h"

#include <rapidcheck/Assertions.h>

#include <format>

using namespace headroom;
using namespace headroom::test;

class OptionsTest : public QObject {
    Q_OBJECT

private slots:
    void everyDefaultIsValid()
    {
        for (const Option& option : optionTable()) {
            Settings settings;
            QVERIFY2(option.trySet(settings, option.get(settings)), option.key.c_str());
            QVERIFY(settings == Settings());
        }
    }

    void valuesMayBeSpelledAsPeopleDo()
    {
        const Settings settings = withOverrides({}, {{"Learning_Rate", "1e-4"},
                                                     {"flip", "0,25"},
                                                     {"mosaic", "off"},
                                                     {"crop", "No"},
                                                     {"optimizer", "SGD"}});
        QCOMPARE(settings.learningRate, 1e-4);
        QCOMPARE(settings.flip, 0.25);
        QCOMPARE(settings.mosaic, 0.0);
        QVERIFY(!settings.crop);
        QCOMPARE(settings.optimizer, "sgd");
    }

    void aBadValueNamesItsSetting()
    {
        for (const char* text : {"0", "-1", "2.5", "many", "", "nan", "1,000", "1e30"})
            VERIFY_REFUSED(std::format("'batch' cannot be '{}'; give a whole number from 1", text),
                           withOverrides({}, {{"batch", text}}));
        VERIFY_REFUSED("fcos-nano", withOverrides({}, {{"model", "yolo"}}));
        VERIFY_REFUSED("the closest match is 'epochs'", withOverrides({}, {{"epoch", "3"}}));
    }

    void yamlKeepsEverySetting()
    {
        const Scratch scratch;
        QVERIFY(holdsForAllSeeds(
            [&](int seed) {
                Random random{seed};
                Settings settings;
                for (const Option& option : optionTable()) {
                    const double number = random.uniform(option.range.least, option.range.most);
                    if (!option.trySet(settings, std::format("{}", number)))
                        option.trySet(settings, std::format("{:.0f}", number));
                }
                settings.weights = toUtf8(scratch / "a: b #c");
                RC_ASSERT(readConfig(scratch.write("a.yaml", toYaml(settings))) == settings);
            },
            30));
    }

    void aBadConfigNamesFileAndLine()
    {
        const Scratch scratch;
        const auto read = [&](const char* text) {
            return readConfig(scratch.write("my.yaml", text));
        };
        QVERIFY(read("# nothing\n") == Settings());
        VERIFY_REFUSED("my.yaml: on line 2, the setting 'size' cannot be '5'",
                       read("batch: 2\nsize: 5"));
        VERIFY_REFUSED("given twice", read("batch: 2\nbatch: 3"));
        VERIFY_REFUSED("single value", read("size: [640, 480]"));
        VERIFY_REFUSED("not valid YAML", read("size: [640"));
        VERIFY_REFUSED("not a list of settings", read("size=640"));
        VERIFY_REFUSED("a newer Headroom", read("version: 3\nfuture: 1"));
    }

    void weightsAreFoundBesideTheConfig()
    {
        const Scratch scratch;
        QCOMPARE(readConfig(scratch.write("a.yaml", "weights: w.bin")).weights,
                 toUtf8(scratch / "w.bin"));
        QCOMPARE(readConfig(scratch.write("a.yaml", "weights: none")).weights, "none");
    }

    void theLearningRateFollowsTheBatch()
    {
        QCOMPARE(Settings{.batch = 32}.peakLearningRate(),
                 2 * Settings{.batch = 8}.peakLearningRate());
        QCOMPARE(Settings({.batch = 32, .learningRate = 0.5}).peakLearningRate(), 0.5);
    }
};

QTEST_GUILESS_MAIN(OptionsTest)
#include "options_test.moc"
