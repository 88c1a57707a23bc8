#include "ui/dataset/dataset_page.h"

#include "engine/dataset/image_edits.h"
#include "ui/dataset/class_panel.h"
#include "ui/dataset/filter_bar.h"
#include "ui/dataset/problem_panel.h"
#include "ui/dataset/statistics_panel.h"
#include "ui/widgets/controls.h"

#include <QMenu>
#include <QSplitter>
#include <QTabWidget>

namespace headroom::ui {

DatasetPage::DatasetPage(Document& document, ImageListModel& images,
                         const QList<QAction*>& addActions, const QList<QAction*>& remedies,
                         QWidget* parent)
    : QWidget(parent),
      m_document(document),
      m_images(images),
      m_grid(new Gallery(&images, digitsWidth(20))),
      m_counts(shrinkable(headingLabel({}, 1.1))),
      m_selectionButton(makeSelectionButton())
{
    m_grid->setObjectName("images");
    m_grid->setAccessibleName(tr("Images"));
    m_grid->setSelectionMode(QAbstractItemView::ExtendedSelection);
    m_grid->setContextMenuPolicy(Qt::ActionsContextMenu);
    setFocusProxy(m_grid);

    QBoxLayout* header = row({{m_counts, 1}});
    for (QAction* add : addActions)
        header->addWidget(buttonFor(add));
    header->addWidget(m_selectionButton);
    QSplitter* splitter =
        sideBySide("datasetSplitter",
                   widgetWith(column({header, new FilterBar(document, images), {m_grid, 1}})),
                   makeSidePanel(remedies), digitsWidth(40));
    setLayout(column({splitter}));

    connect(m_grid, &QListView::activated, this,
            [this](const QModelIndex& index) { emit imageChosen(m_images.idAt(index.row())); });
    connect(m_grid->selectionModel(), &QItemSelectionModel::currentChanged, this,
            [this](const QModelIndex& index) {
                if (index.isValid() && isVisible())
                    emit currentImageChanged(m_images.idAt(index.row()));
            });
    connect(m_grid->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            &DatasetPage::refresh);
    connect(&images, &ImageListModel::modelReset, this, &DatasetPage::refresh);
    connect(&document, &Document::opened, this, &DatasetPage::refresh);
    connect(&document, &Document::edited, this, &DatasetPage::refresh);
}

QWidget* DatasetPage::makeSelectionButton()
{
    auto* menu = new QMenu(this);
    const auto add = [&](const QString& text, const QList<QKeySequence>& keys, auto make) {
        menu->addAction(action(m_grid, text, keys, [this, text, make] {
            m_document.perform(text, make(m_document.dataset(), selection()));
        }));
    };
    for (const Split split : allSplits)
        add(tr("Move to %1").arg(toQString(nameOf(split))), {},
            [split](const Dataset& dataset, const auto& ids) {
                return assignSplit(dataset, ids, split);
            });
    add(tr("Mark as reviewed"), {}, [](const Dataset& dataset, std::vector<ImageId> ids) {
        // This must not decide on suggestions, or on ignored regions, which the grid does not show.
        std::erase_if(ids, [&dataset](ImageId id) {
            const Image& image = dataset.imageWithId(id);
            return image.reviewed || !image.ignoredRegions().empty();
        });
        return markReviewed(dataset, ids, /*threshold=*/HUGE_VAL);
    });
    add(tr("Mark as not reviewed"), {}, markNotReviewed);
    add(tr("Accept the visible suggestions"), {tr("Y")},
        [this](const Dataset& dataset, const auto& ids) {
            return acceptSuggestions(dataset, ids, m_images.confidence());
        });
    add(tr("Reject the suggestions"), {tr("X")}, rejectSuggestions);
    add(tr("Remove from the project"), {QKeySequence::Delete}, removeImages);
    auto* opener = new QPushButton(tr("Selected images"));
    opener->setMenu(menu);
    return opener;
}

QWidget* DatasetPage::makeSidePanel(const QList<QAction*>& remedies)
{
    auto* problems = new ProblemPanel(m_document, remedies);
    connect(problems, &ProblemPanel::placeChosen, this, &DatasetPage::problemChosen);
    auto* tabs = new QTabWidget;
    tabs->setObjectName("datasetTabs");
    tabs->addTab(new StatisticsPanel(m_document), tr("Overview"));
    tabs->addTab(widgetWith(column({new ClassPanel(m_document, false)}), 8), tr("Classes"));
    tabs->addTab(problems, tr("Problems"));
    return tabs;
}

void DatasetPage::showProblems()
{
    auto* tabs = findChild<QTabWidget*>();
    tabs->setCurrentWidget(tabs->findChild<ProblemPanel*>());
}

void DatasetPage::reveal(ImageId id)
{
    m_grid->setCurrentIndex(m_images.index(m_images.rowOf(id)));
}

std::vector<ImageId> DatasetPage::selection() const
{
    std::vector<ImageId> ids;
    for (const QModelIndex& index : m_grid->selectionModel()->selectedIndexes())
        ids.push_back(m_images.idAt(index.row()));
    return ids;
}

void DatasetPage::refresh()
{
    const std::size_t all = m_document.dataset().images.size();
    m_counts->setText(std::cmp_equal(all, m_images.rowCount())
                          ? tr("Images: %L1").arg(all)
                          : tr("Images: %L1 of %L2").arg(m_images.rowCount()).arg(all));
    m_grid->setHint(
        all == 0 ? tr("There are no images yet. Add some, import a dataset, or drop either here.")
                 : tr("No image matches the filters above."));
    m_selectionButton->setEnabled(m_grid->selectionModel()->hasSelection());
}

} // namespace headroom::ui

#include "moc_dataset_page.cpp"
