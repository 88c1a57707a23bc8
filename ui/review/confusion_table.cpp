#include "ui/review/confusion_table.h"

#include "engine/core/qt_strings.h"
#include "ui/widgets/controls.h"

#include <QHeaderView>

#include <numeric>

namespace headroom::ui {

ConfusionTable::ConfusionTable(QWidget* parent) : QTableWidget(parent)
{
    setAccessibleName(tr("Confusion matrix"));
    setEditTriggers(NoEditTriggers);
    setSelectionMode(NoSelection);
    setTabKeyNavigation(false);
    horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    horizontalHeader()->setMinimumSectionSize(digitsWidth(8));
    horizontalHeader()->setTextElideMode(Qt::ElideRight);
    verticalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    verticalHeader()->setMaximumWidth(digitsWidth(20));
}

void ConfusionTable::setReview(const Review& review)
{
    QStringList names;
    for (const ClassScores& scores : review.scores.classes)
        names << toQString(scores.name);
    const int background = static_cast<int>(review.confusion.size()) - 1;
    names.resize(background);
    const bool ofPixels = review.scores.areOfPixels;
    clear();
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
