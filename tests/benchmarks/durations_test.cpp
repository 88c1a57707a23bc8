#include "engine/catalogue/catalogue.h"
#include "tests/support/cli.h"
#include "tests/support/qt_test.h"

using namespace headroom;
using namespace headroom::test;

/// The duration that is planned for a step, against the one that it takes.
class DurationsTest : public QObject {
    Q_OBJECT

private slots:
    void aPlanIsWithinAFifth_data()
    {
        QTest::addColumn<QString>("model");
        for (const CatalogueEntry& model : listedModels()) {
            if (!model.offers(TaskKind::Semantic) && !findAlias(model.name))
                QTest::newRow(model.name.c_str()) << toQString(model.name);
        }
    }

    void aPlanIsWithinAFifth()
    {
        QFETCH(const QString, model);
        const Scratch scratch;
        const Path project = smallProject(scratch, 16, 2);
        const auto settingsFor = [&model](const char* steps) {
            return Words{"--model",          model.toStdString(),
                         "--weights",        "none",
                         "--size",           "320",
                         "--batch",          "4",
                         "--steps",          steps,
                         "--validate-every", "1000"};
        };
        const auto plannedFor = [&](const char* steps) {
            return runCli(Words{"plan", project} + settingsFor(steps))
                .json.at("seconds")
                .get<double>();
        };
        const double planned = (plannedFor("108") - plannedFor("8")) / 100;

        QCOMPARE(
            runCli(Words{"train", project, "--run", scratch / "run"} + settingsFor("9")).status, 0);
        double taken = 0;
        for (const Json& step : loggedEvents(scratch / "run", "step"))
            taken += step.at("step") > 1 ? step.at("seconds").get<double>() / 8 : 0;
        qInfo("planned %.2f s a step, and took %.2f: %+.0f%%", planned, taken,
              100 * (planned / taken - 1));
        QCOMPARE_LT(std::abs(planned / taken - 1), 0.2);
    }
};

QTEST_GUILESS_MAIN(DurationsTest)
#include "durations_test.moc"
