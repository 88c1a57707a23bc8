#include "ui/review/confusion_table.h"

#include "engine/core/qt_strings.h"
#include "ui/widgets/controls.h"

#include <QHeaderView>

#include <numeric>

namespace headroom::ui {

ConfusionTable::ConfusionTable(QWidget* parent) : QTableWidget(parent)
{
    setObjectName("confusion");
    setAccessibleName(tr("Confusions"));
    setEditTriggers(NoEditTriggers);
    setSelectionMode(NoSelection);
    setTabKeyNavigation(false);
    horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    horizontalHeader()->setMinimumSectionSize(digitsWidth(8));
    horizontalHeader()->setTextElideMode(Qt::ElideRight);
    verticalHeader()->setMaximumWidth(digitsWidth(20));
}

void ConfusionTable::setReview(const Review& review)
{
    QStringList names;
    for (const ClassScores& scores : review.scores.classes)
        names << toQString(scores.name);
    constexpr qsizetype mostInMatrix = 8;
    names.resize(std::ssize(review.confusion) - 1);
    clear();
    const bool isMatrix = names.size() <= mostInMatrix;
    verticalHeader()->setVisible(isMatrix);
    verticalHeader()->setSectionResizeMode(isMatrix ? QHeaderView::Stretch
                                                    : QHeaderView::ResizeToContents);
    if (isMatrix)
        showMatrix(review, names);
    else
        listPairs(review, names);
}

void ConfusionTable::listPairs(const Review& review, const QStringList& names)
{
    constexpr std::size_t mostPairs = 200;
    const bool ofPixels = review.scores.areOfPixels;
    std::vector<ConfusedPair> pairs = review.confusedPairs();
    pairs.resize(std::min(pairs.size(), mostPairs));
    setColumnCount(4);
    setRowCount(static_cast<int>(pairs.size()));
    setHorizontalHeaderLabels(
        {tr("Labelled"), tr("Predicted"), ofPixels ? tr("Pixels") : tr("Objects"), tr("Share")});
    for (int line = 0; const auto& [labelled, predicted, count, share] : pairs) {
        for (int place = 0;
             const QString& text :
             {names.value(labelled, ofPixels ? tr("background") : tr("(no label)")),
              names.value(predicted, ofPixels ? tr("background") : tr("(missed)")),
              locale().toString(qulonglong{count}), tr("%L1%").arg(100 * share, 0, 'f', 0)})
            setItem(line, place++, new QTableWidgetItem(text));
        ++line;
    }
}

void ConfusionTable::showMatrix(const Review& review, const QStringList& names)
{
    const auto background = static_cast<int>(names.size());
    const bool ofPixels = review.scores.areOfPixels;
    setRowCount(background + 1);
    setColumnCount(background + 1);
    setHorizontalHeaderLabels(names + QStringList(ofPixels ? tr("background") : tr("missed")));
    setVerticalHeaderLabels(names + QStringList(ofPixels ? tr("background") : tr("no label")));

    for (int labelled = 0; const std::vector<std::size_t>& counts : review.confusion) {
        const auto all = static_cast<double>(std::reduce(counts.begin(), counts.end()));
        for (int predicted = 0; const std::size_t count : counts) {
            const double share = static_cast<double>(count) / all;
            if (ofPixels ? share >= 0.005 : count > 0) {
                auto* cell = new QTableWidgetItem(ofPixels ? tr("%L1%").arg(100 * share, 0, 'f', 0)
                                                           : locale().toString(qulonglong{count}));
                QColor shade = colourOfSeries(labelled == predicted ? 0 : 1);
                shade.setAlpha(30 + qRound(140 * share));
                cell->setBackground(shade);
                cell->setTextAlignment(Qt::AlignCenter);
                setItem(labelled, predicted, cell);
            }
            ++predicted;
        }
        ++labelled;
    }
}

} // namespace headroom::ui

#include "moc_confusion_table.cpp"
