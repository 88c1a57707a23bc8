#include "engine/catalogue/coco_classes.h"
#include "engine/commands/prediction/suggest.h"
#include "engine/core/random.h"
#include "engine/geometry/linear_assignment.h"
#include "engine/planning/recommendation.h"
#include "tests/support/qt_test.h"

#include <rapidcheck/Assertions.h>

#include <numeric>
#include <set>

using namespace headroom;
using namespace headroom::test;

namespace {

double cheapestByTrial(const std::vector<float>& costs, std::size_t rows, std::size_t columns)
{
    std::vector<std::size_t> columnOf(std::max(rows, columns));
    std::iota(columnOf.begin(), columnOf.end(), 0);
    double least = HUGE_VAL;
    do {
        double sum = 0;
        for (std::size_t row = 0; row < rows; ++row)
            sum += columnOf[row] < columns ? costs[row * columns + columnOf[row]] : 0;
        least = std::min(least, sum);
    } while (std::ranges::next_permutation(columnOf).found);
    return least;
}

} // namespace

/// What there is to the models outside LibTorch.
class ModelsTest : public QObject {
    Q_OBJECT

private slots:
    void theAssignmentIsTheCheapest()
    {
        QVERIFY(holdsForAllSeeds([](int seed) {
            Random random{seed};
            const std::size_t rows = random.index(7);
            const std::size_t columns = 1 + random.index(6);
            std::vector<float> costs(rows * columns);
            std::ranges::generate(costs, [&] { return static_cast<float>(random.index(12)) - 4; });

            double sum = 0;
            std::set<std::size_t> usedRows;
            std::set<std::size_t> usedColumns;
            for (const auto& [row, column] : linearSumAssignment(costs, columns)) {
                RC_ASSERT(usedRows.insert(row).second && usedColumns.insert(column).second);
                sum += costs[row * columns + column];
            }
            RC_ASSERT(usedRows.size() == std::min(rows, columns));
            RC_ASSERT(sum == cheapestByTrial(costs, rows, columns));
        }));
    }

    void classesAreFoundUnderOtherSpellings()
    {
        QVERIFY(cocoClasses().size() == 80 && cocoCategoryIds().back() == 90);
        QCOMPARE(indexOfClass(cocoClasses(), "Traffic_Light"), 9U);
        QCOMPARE(indexOfClass(cocoClasses(), "aeroplane"), 4U);
        QCOMPARE(indexOfClass(std::vector<std::string>{"Cat", "cat"}, "cat"), 1U);
        QVERIFY(!indexOfClass(cocoClasses(), "platelet"));
    }

    void theRecommendationFollowsCardAndData()
    {
        QCOMPARE(recommendModel({2 * gibibyte, true, 300}).model, "fcos-resnet18");
        QCOMPARE(recommendModel({8 * gibibyte, true, 5000}).model, "fcos-resnet50");
        QCOMPARE(recommendModel({8 * gibibyte, false, 5000}).model, "fcos-resnet18");
        QCOMPARE(recommendModel({700 * mebibyte, true, 5000}).model, "fcos-nano");
        QVERIFY(!isLikelyToFit(catalogueEntry("faster-rcnn-vgg16"), {2 * gibibyte, true}));
    }

    void onlyAProjectWithoutClassesTakesTheModels()
    {
        const Box box{0, 0, 5, 5};
        const SuggestionResults suggestions{{"cat", "dog", "bird"},
                                            {{1, {{box, 1, 0.9}, {box, 0, 0.3}, {box, 1, 0.2}}}}};
        Dataset bare{.images = {{.id = 1}}};
        apply(offerSuggestions(bare, 7, suggestions), bare);
        QCOMPARE(bare.classNames(), std::vector<std::string>{"dog"});
        QVERIFY(bare.images[0].suggestions.size() == 2 &&
                bare.images[0].suggestions[0].classId == 7);

        Dataset cats{{{3, "Cat"}}, {{.id = 1}}};
        apply(offerSuggestions(cats, 7, suggestions), cats);
        QVERIFY(cats.classes.size() == 1 && cats.images[0].suggestions.size() == 1);
    }
};

QTEST_GUILESS_MAIN(ModelsTest)
#include "models_test.moc"
