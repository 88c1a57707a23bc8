#include "engine/core/random.h"
#include "tests/fuzz/targets.h"
#include "tests/support/qt_test.h"

using namespace headroom;
using namespace headroom::test;

/// Keeps the targets in working order between runs of `./run fuzz`.
class FuzzTargetsTest : public QObject {
    Q_OBJECT

private slots:
    void samplesAreAcceptedAndDamageGivesErrors_data()
    {
        QTest::addColumn<const FuzzTarget*>("target");
        for (const FuzzTarget& target : fuzzTargets())
            QTest::newRow(target.name.c_str()) << &target;
    }

    void samplesAreAcceptedAndDamageGivesErrors()
    {
        QFETCH(const FuzzTarget*, target);
        Random random{0};
        for (const std::string& sample : target->samples()) {
            QCOMPARE(refusalOf([&] { target->parse(sample); }), "(no error)");
            for (int trial = 0; trial < 50; ++trial) {
                std::string damaged = sample;
                damaged[random.index(sample.size())] = sample[random.index(sample.size())];
                QVERIFY_THROWS_NO_EXCEPTION(errorOf([&] { target->parse(damaged); }));
            }
        }
    }
};

QTEST_GUILESS_MAIN(FuzzTargetsTest)
#include "fuzz_targets_test.moc"
