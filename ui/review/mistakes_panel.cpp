#include "ui/review/mistakes_panel.h"

#include "engine/core/qt_strings.h"
#include "ui/widgets/controls.h"

#include <QTabBar>

namespace headroom::ui {
namespace {

/// The box with as much again around it, in whole pixels and the gallery's shape.
Box surroundingsOf(const Box& box, Size image)
{
    const double height = std::ceil(std::max({2 * box.height, 1.5 * box.width, 48.0}));
    const double width = std::ceil(height * 4 / 3);
    const auto start = [](double centre, double side, int length) {
        return std::floor(std::max(std::min(centre - side / 2, length - side), 0.0));
    };
    return intersection({start(box.x + box.width / 2, width, image.width),
                         start(box.y + box.height / 2, height, image.height), width, height},
                        Box::covering(image));
}

} // namespace

MistakesPanel::MistakesPanel(QWidget* parent)
    : QWidget(parent),
      m_kinds(new QTabBar),
      m_legend(shrinkable(quietLabel())),
      m_items(new GalleryList(this)),
      m_gallery(new Gallery(m_items, digitsWidth(28)))
{
    m_kinds->setExpanding(false);
    m_kinds->setDrawBase(false);
    m_gallery->setObjectName("findings");
    m_gallery->setAccessibleName(tr("Mistakes"));
    m_gallery->setHint(tr("There are no mistakes of this kind at this threshold."));
    setLayout(column({row({m_kinds, {m_legend, 1}}), m_gallery}));
    layout()->setContentsMargins(8, 8, 8, 8);
    layout()->setSpacing(0);

    connect(m_kinds, &QTabBar::currentChanged, this, &MistakesPanel::showKind);
    for (const auto signal : {&QListView::clicked, &QListView::activated})
        connect(m_gallery, signal, this, [this](const QModelIndex& index) {
            const Mistake& mistake = m_shown.at(static_cast<std::size_t>(index.row()));
            emit chosen(m_results->files.at(mistake.image), mistake.shape.box);
        });
}

void MistakesPanel::setMistakes(std::shared_ptr<const SplitPredictions> examination,
                                std::vector<Mistake> mistakes)
{
    m_results = std::move(examination);
    m_mistakes = std::move(mistakes);
    const bool ofPixels = m_results->task == TaskKind::Semantic;
    m_kinds->setVisible(!ofPixels);
    m_legend->setText(ofPixels
                          ? tr("The worst images first, with their wrong pixels in red and the "
                               "commonest confusion. Click one to see its labels.")
                          : tr("  Solid: label. Dashed: prediction. Click one to annotate it."));
    // In the order of `Mistake::Kind`.
    for (int kind = 0;
         const QString& title : {tr("Misses (%L1)"), tr("False alarms (%L1)"),
                                 tr("Wrong class (%L1)"), tr("Likely label mistakes (%L1)")}) {
        if (kind == m_kinds->count())
            m_kinds->addTab({});
        m_kinds->setTabText(
            kind, title.arg(std::ranges::count(m_mistakes, static_cast<Mistake::Kind>(kind),
                                               &Mistake::kind)));
        ++kind;
    }
    showKind();
}

void MistakesPanel::showKind()
{
    constexpr std::size_t mostShown = 2000;
    m_shown.clear();
    std::vector<GalleryItem> items;
    for (const Mistake& mistake : m_mistakes) {
        if (m_shown.size() == mostShown)
            break;
        if (m_results->task == TaskKind::Semantic)
            items.push_back(itemOfWrongPixels(m_shown.emplace_back(mistake)));
        else if (static_cast<int>(mistake.kind) == m_kinds->currentIndex())
            items.push_back(itemOf(m_shown.emplace_back(mistake)));
    }
    m_items->setItems(std::move(items));
}

GalleryItem MistakesPanel::itemOfWrongPixels(const Mistake& mistake) const
{
    const auto name = [this](int label) {
        return label == Mistake::none
                   ? tr("background")
                   : toQString(m_results->classes.at(static_cast<std::size_t>(label)));
    };
    const Path& file = m_results->files.at(mistake.image);
    return {.file = file,
            .mapping = m_results->mapping,
            .part = Box::covering(m_results->sizes.at(mistake.image)),
            .outlines = {{mistake.shape, Qt::red}},
            .title = tr("%L1% wrong: %2 as %3")
                         .arg(100 * mistake.score, 0, 'f', 1)
                         .arg(name(mistake.labelled), name(mistake.predicted)),
            .detail = pathToQString(file.filename())};
}

GalleryItem MistakesPanel::itemOf(const Mistake& mistake) const
{
    const auto name = [this](int label) {
        return toQString(m_results->classes.at(static_cast<std::size_t>(label)));
    };
    const Path& file = m_results->files.at(mistake.image);
    GalleryItem item{.file = file,
                     .mapping = m_results->mapping,
                     .part = surroundingsOf(mistake.shape.box, m_results->sizes.at(mistake.image)),
                     .isCrop = true,
                     .detail = pathToQString(file.filename())};
    for (const GroundTruth& truth : m_results->images.at(mistake.image).truths) {
        if (truth.shape.box == mistake.shape.box ||
            (mistake.predicted != Mistake::none &&
             intersection(truth.shape.box, mistake.shape.box).area() > 0))
            item.outlines.push_back({truth.shape, colourOfLabel(1)});
    }
    if (mistake.predicted == Mistake::none) {
        item.title = name(mistake.labelled);
        return item;
    }
    item.outlines.push_back({mistake.shape,
                             colourOfLabel(0),
                             {},
                             Qt::DashLine,
                             edgesOf(m_results->skeletons, mistake.predicted)});
    item.title = QString("%1 %L2").arg(name(mistake.predicted)).arg(mistake.score, 0, 'f', 2);
    if (mistake.labelled != Mistake::none)
        item.title = tr("%1, labelled %2").arg(item.title, name(mistake.labelled));
    return item;
}

} // namespace headroom::ui

#include "moc_mistakes_panel.cpp"
