#include "ui/dataset/dataset_page.h"

#include "engine/core/qt_strings.h"
#include "ui/dataset/image_list_model.h"
#include "ui/dataset/image_view.h"
#include "ui/widgets/theme.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QListWidget>
#include <QLocale>
#include <QSplitter>
#include <QTabWidget>

namespace headroom::ui {
namespace {

QString number(std::size_t count)
{
    return QLocale().toString(qulonglong{count});
}

QIcon swatchOf(int label)
{
    QPixmap swatch(12, 12);
    swatch.fill(colourOfClass(label));
    return swatch;
}

} // namespace

DatasetPage::DatasetPage(QWidget* parent)
    : QWidget(parent),
      m_model(new ImageListModel(this)),
      m_counts(headingLabel({}, 1)),
      m_split(new QComboBox),
      m_grid(new QListView),
      m_caption(plainLabel()),
      m_view(new ImageView),
      m_tabs(new QTabWidget),
      m_classes(new QListWidget),
      m_problems(new QListWidget)
{
    auto* splitter = new QSplitter;
    splitter->addWidget(makeBrowser());
    splitter->addWidget(makeDetails());
    splitter->setChildrenCollapsible(false);
    splitter->setHandleWidth(12);
    splitter->setSizes({1000, 1000});
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(splitter);

    connect(m_split, &QComboBox::activated, this, &DatasetPage::showSplit);
    connect(m_grid->selectionModel(), &QItemSelectionModel::currentChanged, this,
            &DatasetPage::showImage);
}

QWidget* DatasetPage::makeBrowser()
{
    m_split->setAccessibleName(tr("Split"));
    m_split->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_grid->setObjectName("images");
    m_grid->setAccessibleName(tr("Images"));
    m_grid->setModel(m_model);
    m_grid->setViewMode(QListView::IconMode);
    m_grid->setMovement(QListView::Static);
    m_grid->setResizeMode(QListView::Adjust);
    m_grid->setUniformItemSizes(true);
    m_grid->setTextElideMode(Qt::ElideMiddle);
    m_grid->setGridSize(ImageListModel::thumbnailSize + QSize(12, fontMetrics().height() + 14));

    auto* header = new QHBoxLayout;
    header->addWidget(m_counts, 1);
    header->addWidget(m_split);
    auto* browser = new QWidget;
    auto* column = new QVBoxLayout(browser);
    column->setContentsMargins({});
    column->addLayout(header);
    column->addWidget(m_grid);
    return browser;
}

QWidget* DatasetPage::makeDetails()
{
    m_caption->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    m_caption->setMinimumHeight(m_split->sizeHint().height());
    m_classes->setSelectionMode(QAbstractItemView::NoSelection);
    m_classes->setWrapping(true);
    m_classes->setResizeMode(QListView::Adjust);
    m_classes->setSpacing(2);
    m_problems->setWordWrap(true);
    m_tabs->addTab(m_classes, {});
    m_tabs->addTab(m_problems, {});
    m_tabs->setFixedHeight(9 * fontMetrics().height());

    auto* details = new QWidget;
    auto* column = new QVBoxLayout(details);
    column->setContentsMargins({});
    column->addWidget(m_caption);
    column->addWidget(m_view, 1);
    column->addWidget(m_tabs);
    return details;
}

void DatasetPage::setProject(const std::shared_ptr<const ProjectContents>& project)
{
    m_dataset = {project, &project->dataset};
    showSummary(summarise(*m_dataset));
    showProblems(project->importProblems);
    showSplit();
}

void DatasetPage::showSummary(const DatasetSummary& summary)
{
    m_counts->setText(
        tr("Images: %1    Boxes: %2").arg(number(summary.images), number(summary.boxes)));
    m_split->clear();
    m_split->addItem(tr("All splits"));
    for (const auto& [split, images] : summary.splits)
        m_split->addItem(tr("%1 (%2)").arg(toQString(nameOf(split)), number(images)),
                         static_cast<int>(split));
    if (summary.unlabelled > 0)
        m_split->addItem(tr("not labelled yet (%1)").arg(number(summary.unlabelled)),
                         static_cast<int>(Split::None));

    m_classes->clear();
    for (const auto& [name, boxes] : summary.classes)
        m_classes->addItem(new QListWidgetItem(swatchOf(m_classes->count()),
                                               tr("%1 (%2)").arg(toQString(name), number(boxes))));
    m_tabs->setTabText(0, tr("Classes (%1)").arg(number(summary.classes.size())));
}

void DatasetPage::showProblems(const std::vector<Problem>& problems)
{
    m_problems->clear();
    for (const Problem& problem : problems)
        m_problems->addItem(
            tr("%1: %2").arg(pathToQString(problem.file.filename()), toQString(problem.message)));
    m_tabs->setTabText(1, tr("Import problems (%1)").arg(number(problems.size())));
    m_tabs->setTabVisible(1, !problems.empty());
}

void DatasetPage::showSplit()
{
    const QVariant chosen = m_split->currentData();
    m_model->show(m_dataset, chosen.isValid() ? std::optional(static_cast<Split>(chosen.toInt()))
                                              : std::nullopt);
    m_caption->clear();
    m_view->showMessage(m_model->rowCount({}) == 0
                            ? tr("There are no images here. Import a dataset to add some.")
                            : QString());
    m_grid->setCurrentIndex(m_model->index(0));
}

void DatasetPage::showImage(const QModelIndex& index)
{
    if (!index.isValid())
        return;
    const Image& image = m_model->imageAt(index);
    const QString labels =
        image.labelled ? tr("%1  ·  Boxes: %2")
                             .arg(toQString(nameOf(image.split)), number(image.annotations.size()))
                       : tr("not labelled yet");
    m_caption->setText(tr("%1  ·  %2 × %3  ·  %4")
                           .arg(index.data().toString(), QString::number(image.size.width),
                                QString::number(image.size.height), labels));
    m_view->showImage(m_dataset, image);
}

} // namespace headroom::ui
