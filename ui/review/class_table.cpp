#include "ui/review/class_table.h"

#include "engine/text/text.h"
#include "ui/widgets/controls.h"

#include <QHeaderView>
#include <QLineEdit>
#include <QSortFilterProxyModel>
#include <QStandardItemModel>
#include <QTreeView>

namespace headroom::ui {
namespace {

constexpr int sortRole = Qt::UserRole;

QStandardItem* numberCell(double value, int decimals)
{
    auto* cell = new QStandardItem(value == notMeasured ? QString("–")
                                                        : QLocale().toString(value, 'f', decimals));
    cell->setData(value == notMeasured ? HUGE_VAL : value, sortRole);
    cell->setTextAlignment(Qt::AlignRight | Qt::AlignVCenter);
    return cell;
}

} // namespace

ClassScoreTable::ClassScoreTable(const Document& document, QWidget* parent)
    : QWidget(parent),
      m_document(document),
      m_rows(new QStandardItemModel(this)),
      m_shown(new QSortFilterProxyModel(this)),
      m_view(new QTreeView)
{
    auto* filter = new QLineEdit;
    filter->setObjectName("classFilter");
    filter->setPlaceholderText(tr("Filter the classes"));
    filter->setClearButtonEnabled(true);
    m_shown->setSourceModel(m_rows);
    m_shown->setSortRole(sortRole);
    m_shown->setFilterCaseSensitivity(Qt::CaseInsensitive);
    m_view->setObjectName("classScores");
    m_view->setAccessibleName(tr("Scores by class"));
    m_view->setModel(m_shown);
    m_view->setRootIsDecorated(false);
    m_view->setUniformRowHeights(true);
    m_view->setEditTriggers(QAbstractItemView::NoEditTriggers);
    m_view->setSelectionMode(QAbstractItemView::ExtendedSelection);
    m_view->setSortingEnabled(true);
    m_view->header()->setStretchLastSection(false);
    m_view->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    setLayout(column({row({headingLabel(tr("By class"), 1), {}, {filter, 1}}), m_view}));

    connect(filter, &QLineEdit::textChanged, this, [this](const QString& text) {
        m_shown->setFilterFixedString(text);
        emit interestChanged();
    });
    connect(m_view->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            &ClassScoreTable::interestChanged);
    connect(m_view->header(), &QHeaderView::sortIndicatorChanged, this,
            &ClassScoreTable::interestChanged, Qt::QueuedConnection);
}

void ClassScoreTable::setReview(const Review& review)
{
    const QSignalBlocker quiet(this);
    const bool isFirst = m_rows->columnCount() == 0;
    const Scores& scores = review.scores;
    QStringList titles{tr("Class"), scores.areOfPixels ? tr("Images") : tr("Objects")};
    for (const Metric& metric : scores.classes.at(0).metrics)
        titles << toQString(metric.title());
    if (!scores.areOfPixels)
        titles << tr("Missed") << tr("False");
    m_rows->setRowCount(0);
    m_rows->setColumnCount(static_cast<int>(titles.size()));
    m_rows->setHorizontalHeaderLabels(titles);

    for (std::size_t label = 0; const auto& [name, objects, metrics] : scores.classes) {
        QList<QStandardItem*> cells{
            new QStandardItem(swatchOf(m_document.colourNamed(name, static_cast<int>(label))),
                              toQString(name)),
            numberCell(static_cast<double>(objects), 0)};
        cells.front()->setData(toQString(naturalSortKey(name)), sortRole);
        for (const Metric& metric : metrics)
            cells << numberCell(metric.value, 3);
        if (!scores.areOfPixels)
            cells << numberCell(static_cast<double>(review.confusion[label].back()), 0)
                  << numberCell(static_cast<double>(review.confusion.back()[label]), 0);
        m_rows->appendRow(cells);
        ++label;
    }
    m_view->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    if (isFirst)
        m_view->sortByColumn(2, Qt::AscendingOrder); // The weakest first.
}

std::vector<int> ClassScoreTable::labelsOfInterest() const
{
    constexpr int most = 7;
    QModelIndexList rows = m_view->selectionModel()->selectedRows();
    for (int line = 0;
         !m_view->selectionModel()->hasSelection() && line < std::min(m_shown->rowCount(), most);
         ++line)
        rows << m_shown->index(line, 0);
    std::vector<int> labels;
    for (const QModelIndex& index : rows.first(std::min<qsizetype>(rows.size(), most)))
        labels.push_back(m_shown->mapToSource(index).row());
    return labels;
}

} // namespace headroom::ui

#include "moc_class_table.cpp"
