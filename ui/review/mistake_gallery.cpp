#include "ui/review/mistake_gallery.h"

#include "engine/commands/prediction/suggest.h"
#include "engine/dataset/image_edits.h"
#include "engine/geometry/shape_overlap.h"
#include "ui/widgets/controls.h"

#include <QScrollBar>

namespace headroom::ui {

MistakeGallery::MistakeGallery(Document& document, QWidget* parent)
    : Gallery(new GalleryList, digitsWidth(26), parent), m_document(document)
{
    model()->setParent(this);
    setAccessibleName(tr("Mistakes"));
    setContextMenuPolicy(Qt::ActionsContextMenu);
    action(this, tr("The model is right: change the labels"), {tr("Y")},
           [this] { acceptPrediction(); });
    for (const auto signal : {&QListView::clicked, &QListView::activated})
        connect(this, signal, this, [this](const QModelIndex& index) {
            const Mistake mistake = m_mistakes.at(static_cast<std::size_t>(index.row()));
            if (const Image* image = imageOf(mistake))
                emit chosen(image->id, mistake.shape.box);
        });
}

void MistakeGallery::setMistakes(std::shared_ptr<const SplitPredictions> predictions,
                                 std::vector<Mistake> mistakes)
{
    constexpr std::size_t mostShown = 2000;
    m_predictions = std::move(predictions);
    m_mistakes = std::move(mistakes);
    m_mistakes.resize(std::min(m_mistakes.size(), mostShown));
    std::vector<GalleryItem> items(m_mistakes.size());
    std::ranges::transform(m_mistakes, items.begin(),
                           std::bind_front(&MistakeGallery::itemOf, this));
    const int current =
        std::clamp(currentIndex().row(), 0, std::max(static_cast<int>(items.size()) - 1, 0));
    const int scrolled = verticalScrollBar()->value();
    static_cast<GalleryList*>(model())->setItems(std::move(items));
    setCurrentIndex(model()->index(current, 0));
    doItemsLayout();
    verticalScrollBar()->setValue(scrolled);
}

const Image* MistakeGallery::imageOf(const Mistake& mistake) const
{
    const Path& file = m_predictions->files.at(mistake.image);
    const std::vector<Image>& images = m_document.dataset().images;
    if (const auto found = std::ranges::find(images, file, &Image::file); found != images.end())
        return &*found;
    emit m_document.problem(
        tr("%1 is no longer in the project.").arg(pathToQString(file.filename())));
    return nullptr;
}

void MistakeGallery::acceptPrediction()
{
    if (!currentIndex().isValid())
        return;
    const Mistake& mistake = m_mistakes.at(static_cast<std::size_t>(currentIndex().row()));
    const Image* image = mistake.predicted != Mistake::none && !mistake.shape.isStuff() &&
                                 m_predictions->task != TaskKind::Semantic
                             ? imageOf(mistake)
                             : nullptr;
    const std::optional<ClassId> classId =
        image ? m_document.dataset().classNamed(nameOf(mistake.predicted).toStdString())
              : std::nullopt;
    if (!image || !classId)
        return;
    std::vector<Annotation> objects = image->annotations;
    const auto overlap = [&mistake](const Annotation& object) {
        return overlapOf(object.shape, mistake.shape);
    };
    const auto nearest = std::ranges::max_element(objects, {}, overlap);
    const bool isLabelled = nearest != objects.end() && overlap(*nearest) >= 0.5;
    if (isLabelled && nearest->classId == *classId) {
        emit m_document.problem(
            tr("This object has that label already. The model found it twice."));
        return;
    }
    if (isLabelled)
        nearest->classId = *classId;
    else
        objects.push_back({*classId, withKeypointsAsLabels(mistake.shape)});
    m_document.perform(tr("Accept a prediction"),
                       setObjects(m_document.dataset(), image->id, objects));
}

QString MistakeGallery::nameOf(int label) const
{
    return label == Mistake::none
               ? tr("background")
               : toQString(m_predictions->classes.at(static_cast<std::size_t>(label)));
}

Outline MistakeGallery::outlineOf(const headroom::Shape& shape, int label, Qt::PenStyle style) const
{
    if (label == GroundTruth::anyLabel)
        return {shape, Qt::gray, {}, Qt::DotLine};
    return {shape,
            m_document.colourNamed(nameOf(label).toStdString(), label),
            {},
            style,
            edgesOf(m_predictions->skeletons, label)};
}

GalleryItem MistakeGallery::itemOf(const Mistake& mistake) const
{
    const Path& file = m_predictions->files.at(mistake.image);
    const Size size = m_predictions->sizes.at(mistake.image);
    GalleryItem item{.file = file,
                     .mapping = m_predictions->mapping,
                     .part = Box::covering(size),
                     .detail = pathToQString(file.filename())};
    if (m_predictions->task == TaskKind::Semantic) {
        item.outlines = {{mistake.shape, Qt::red}};
        item.title = tr("%L1% wrong: %2 as %3")
                         .arg(100 * mistake.score, 0, 'f', 1)
                         .arg(nameOf(mistake.labelled), nameOf(mistake.predicted));
        return item;
    }
    item.part = cropAround(mistake.shape.box, size);
    item.isCrop = true;
    const bool isMiss = mistake.predicted == Mistake::none;
    for (const GroundTruth& truth : m_predictions->images.at(mistake.image).truths) {
        if (isMiss ? truth.shape.box == mistake.shape.box
                   : intersection(truth.shape.box, mistake.shape.box).area() > 0)
            item.outlines.push_back(outlineOf(truth.shape, truth.label, Qt::SolidLine));
    }
    if (isMiss) {
        item.title = tr("%1, missed").arg(nameOf(mistake.labelled));
        return item;
    }
    item.outlines.push_back(outlineOf(mistake.shape, mistake.predicted, Qt::DashLine));
    item.title = QString("%2 %L1").arg(mistake.score, 0, 'f', 2).arg(nameOf(mistake.predicted));
    if (mistake.labelled != Mistake::none)
        item.title = tr("%1, labelled %2").arg(item.title, nameOf(mistake.labelled));
    return item;
}

} // namespace headroom::ui

#include "moc_mistake_gallery.cpp"
