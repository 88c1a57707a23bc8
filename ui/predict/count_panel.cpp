#include "ui/predict/count_panel.h"

#include "ui/widgets/controls.h"

#include <QHeaderView>
#include <QTreeWidget>

namespace headroom::ui {
namespace {

enum ClassColumn { NameColumn, HereColumn, TotalColumn, AreaColumn };

} // namespace

/// A row for each image or frame, which is read only when it is drawn.
class CountPanel::FrameCounts : public QAbstractTableModel {
public:
    FrameCounts(const PredictionResults& results, QObject* parent)
        : QAbstractTableModel(parent), m_results(results)
    {
    }

    /// It has a column for each of the `labels`, after one for all objects.
    void refresh(const std::vector<int>& labels)
    {
        const auto rows = static_cast<int>(m_results.size());
        m_readRow = -1;
        if (labels != m_labels || rows < m_rows) {
            beginResetModel();
            m_labels = labels;
            m_rows = rows;
            endResetModel();
        } else if (rows > m_rows) {
            beginInsertRows({}, m_rows, rows - 1);
            m_rows = rows;
            endInsertRows();
        }
    }

    int rowCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : m_rows; }
    int columnCount(const QModelIndex& parent) const override
    {
        return parent.isValid() ? 0 : 2 + static_cast<int>(m_labels.size());
    }

    QVariant headerData(int section, Qt::Orientation orientation, int role) const override
    {
        if (role != Qt::DisplayRole || orientation != Qt::Horizontal)
            return {};
        if (section < 2)
            return section == 0 ? CountPanel::tr("Image") : CountPanel::tr("All");
        const auto label = static_cast<std::size_t>(labelAt(section));
        return label < m_results.model().classes.size()
                   ? toQString(m_results.model().classes[label])
                   : QString();
    }

    QVariant data(const QModelIndex& index, int role) const override
    {
        if (role != Qt::DisplayRole || std::cmp_greater_equal(index.row(), m_results.size()))
            return {};
        if (std::exchange(m_readRow, index.row()) != index.row())
            m_read = m_results.at(static_cast<std::size_t>(index.row()));
        if (index.column() == 0)
            return m_read.frame ? CountPanel::tr("Frame %L1").arg(*m_read.frame)
                                : pathToQString(m_read.name);
        return qlonglong{index.column() == 1
                             ? std::ssize(m_read.detections)
                             : std::ranges::count(m_read.detections, labelAt(index.column()),
                                                  &Detection::label)};
    }

private:
    int labelAt(int column) const { return m_labels.at(static_cast<std::size_t>(column) - 2); }

    const PredictionResults& m_results;
    std::vector<int> m_labels;
    int m_rows = 0;
    mutable int m_readRow = -1;
    mutable FrameResult m_read;
};

CountPanel::CountPanel(const Document& document, PredictionResults& results, QWidget* parent)
    : QWidget(parent),
      m_document(document),
      m_results(results),
      m_classes(new QTreeWidget),
      m_note(quietLabel()),
      m_frames(new FrameCounts(results, this)),
      m_table(new QTreeView)
{
    m_classes->setObjectName("totals");
    m_classes->setAccessibleName(tr("Counts by class"));
    m_classes->setHeaderLabels({tr("Class"), tr("Here"), tr("Total"), tr("Area (px)")});
    m_classes->header()->setStretchLastSection(false);
    m_classes->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    m_classes->header()->setSectionResizeMode(NameColumn, QHeaderView::Stretch);
    m_note->setWordWrap(true);
    m_table->setObjectName("frameCounts");
    m_table->setAccessibleName(tr("Counts by image"));
    m_table->setModel(m_frames);
    m_table->header()->setDefaultSectionSize(digitsWidth(8));
    m_table->setTextElideMode(Qt::ElideLeft);
    for (QTreeView* view : std::initializer_list<QTreeView*>{m_classes, m_table}) {
        view->setRootIsDecorated(false);
        view->setUniformRowHeights(true);
    }
    setLayout(column({headingLabel(tr("Counts"), 1), {m_classes, 2}, m_note, {m_table, 3}}));

    connect(m_frames, &QAbstractItemModel::modelReset, this,
            [this] { m_table->setColumnWidth(0, digitsWidth(22)); });
    connect(&results, &PredictionResults::reset, this, &CountPanel::listClasses);
    connect(&results, &PredictionResults::changed, this, &CountPanel::refresh);
    connect(m_table, &QTreeView::clicked, this, [this](const QModelIndex& index) {
        emit chosen(static_cast<std::size_t>(index.row()));
    });
    connect(m_classes, &QTreeWidget::itemChanged, this, [this](QTreeWidgetItem* item) {
        ResultSelection selection = m_results.selection();
        const int label = m_classes->indexOfTopLevelItem(item);
        if (item->checkState(NameColumn) == Qt::Checked)
            selection.hiddenLabels.erase(label);
        else
            selection.hiddenLabels.insert(label);
        m_results.select(selection);
    });
    listClasses();
}

void CountPanel::setPosition(std::size_t index)
{
    m_position = index;
    refresh();
    m_table->setCurrentIndex(m_frames->index(static_cast<int>(index), 0));
}

void CountPanel::listClasses()
{
    const QSignalBlocker quiet(m_classes);
    const ModelDescription& model = m_results.model();
    m_classes->clear();
    for (int label = 0; const std::string& name : model.classes) {
        auto* item = new QTreeWidgetItem(m_classes, {toQString(name)});
        item->setIcon(NameColumn, swatchOf(m_document.colourNamed(name, label++)));
        item->setCheckState(NameColumn, Qt::Checked);
        for (const int column : {HereColumn, TotalColumn, AreaColumn})
            item->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
    }
    m_classes->setColumnHidden(AreaColumn,
                               model.task != TaskKind::Masks && model.task != TaskKind::Semantic);
    m_frames->refresh({});
}

void CountPanel::refresh()
{
    constexpr int mostListedWhole = 12;
    const QSignalBlocker quiet(m_classes);
    const FrameResult here =
        m_position < m_results.size() ? m_results.at(m_position) : FrameResult();
    const std::optional<ResultTotals>& sums = m_results.totals();
    const std::map<int, ClassTotal> totals = sums ? sums->byLabel() : std::map<int, ClassTotal>();
    std::vector<int> listed;
    for (int label = 0; label < m_classes->topLevelItemCount(); ++label) {
        QTreeWidgetItem* item = m_classes->topLevelItem(label);
        const auto count = std::ranges::count(here.detections, label, &Detection::label);
        const ClassTotal total = totals.contains(label) ? totals.at(label) : ClassTotal();
        const bool isLeftOut = m_results.selection().hiddenLabels.contains(label);
        item->setText(HereColumn, locale().toString(qlonglong{count}));
        item->setText(TotalColumn,
                      sums ? locale().toString(qulonglong{total.objects}) : QString("…"));
        item->setText(AreaColumn, sums ? locale().toString(total.area, 'f', 0) : QString("…"));
        const bool isOfInterest =
            m_classes->topLevelItemCount() <= mostListedWhole || total.objects > 0;
        item->setHidden(!isOfInterest && count == 0 && !isLeftOut);
        if (isOfInterest && !isLeftOut)
            listed.push_back(label);
    }
    m_frames->refresh(listed);
    m_table->viewport()->update();
    m_note->setText(m_results.selection().tracks
                        ? tr("Each object is counted once, however many frames show it.")
                        : tr("An object is counted in every frame that shows it."));
    m_note->setVisible(here.frame.has_value());
}

} // namespace headroom::ui

#include "moc_count_panel.cpp"
