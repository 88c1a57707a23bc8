#include "tests/neural/cases.h"

#include <QTest>

using namespace headroom::test;

class NeuralTest : public QObject {
    Q_OBJECT

private slots:
    void holds_data()
    {
        QTest::addColumn<Case>("test");
        for (const auto cases :
             {kernelCases, modelCases, learnerCases, trainerCases, predictionCases, savingCases,
              cardCases, trafficCases, modeCases, faultCases, headCases, detrCases, detectorCases,
              segmenterCases, exportCases, catalogueCases, realDataCases}) {
            for (const Case& test : cases())
                QTest::newRow(test.name.c_str()) << test;
        }
    }

    void holds()
    {
        QFETCH(const Case, test);
        try {
            test.run();
        } catch (const Skipped& why) {
            QSKIP(why.what());
        } catch (const std::exception& exception) {
            QFAIL(exception.what());
        }
    }
};

QTEST_GUILESS_MAIN(NeuralTest)
#include "neural_test.moc"
