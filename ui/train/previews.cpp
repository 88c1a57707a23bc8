#include "ui/train/previews.h"

#include "engine/commands/training/plan_preview.h"
#include "engine/postprocessing/label_maps.h"
#include "ui/widgets/controls.h"

namespace headroom::ui {
namespace {

constexpr int samplesShown = 12;

GalleryItem itemOf(const Sample& sample, const std::vector<ObjectClass>& classes)
{
    GalleryItem item{.part = Box::covering({sample.rgb.cols, sample.rgb.rows}),
                     .picture = toPicture(sample.rgb),
                     .title = SamplePreview::tr("Objects: %L1").arg(sample.target.objects.size()),
                     .detail =
                         SamplePreview::tr("%1 × %2 px").arg(sample.rgb.cols).arg(sample.rgb.rows)};
    if (item.picture.width() > 512)
        item.picture = item.picture.scaledToWidth(512, Qt::SmoothTransformation);
    for (const auto& [shape, label] : sample.target.objects) {
        const ObjectClass& own = classes.at(static_cast<std::size_t>(label));
        item.outlines.push_back(
            {.shape = shape, .colour = colourOf(own), .edges = own.skeleton.edges});
    }
    for (const Detection& region :
         detectionsIn(sample.target.labelMap, static_cast<int>(classes.size()))) {
        item.outlines.push_back(
            {region.shape, colourOf(classes.at(static_cast<std::size_t>(region.label)))});
        item.title = SamplePreview::tr("Classes: %L1").arg(item.outlines.size());
    }
    for (const Box& box : sample.target.ignored)
        item.outlines.push_back({box, Qt::white, {}, Qt::DotLine});
    return item;
}

} // namespace

SamplePreview::SamplePreview(Document& document, QWidget* parent)
    : QWidget(parent),
      m_document(document),
      m_items(new GalleryList(this)),
      m_gallery(new Gallery(m_items, digitsWidth(26))),
      m_answer(std::bind_front(&GalleryList::setItems, m_items), [this](const QString& message) {
          m_items->setItems({});
          m_gallery->setHint(message);
      })
{
    m_gallery->setObjectName("samples");
    m_gallery->setAccessibleName(tr("Samples"));
    QPushButton* more = button("moreSamples", tr("Show others"), this, [this] {
        m_first += samplesShown;
        refresh();
    });
    setLayout(
        column({row({{shrinkable(quietLabel(tr("Augmented with the settings on the left. Dotted "
                                               "boxes are cropped too much to train on."))),
                      1},
                     more}),
                m_gallery}));
    layout()->setContentsMargins(8, 8, 8, 8);
}

void SamplePreview::setSettings(const Settings& settings)
{
    m_settings = settings;
    refresh();
}

void SamplePreview::refresh()
{
    if (!isVisible())
        return;
    m_answer.ask([project = m_document.folder(), classes = m_document.dataset().classes,
                  settings = m_settings, first = m_first](const Monitor&) {
        std::vector<GalleryItem> items;
        for (const Sample& sample : previewSamples(project, settings, first, samplesShown))
            items.push_back(itemOf(sample, classes));
        return items;
    });
}

std::vector<GalleryItem> previewItemsOf(const History& history, const Dataset& dataset)
{
    std::vector<GalleryItem> items;
    for (const auto& [file, preview] : history.previews) {
        GalleryItem& item =
            items.emplace_back(GalleryItem{.file = file,
                                           .mapping = dataset.mapping,
                                           .part = Box::covering(preview.size),
                                           .title = pathToQString(file.filename()),
                                           .detail = SamplePreview::tr("%L1 detected at step %L2")
                                                         .arg(preview.detections.size())
                                                         .arg(preview.step)});
        // The best is drawn last, on top.
        for (std::size_t index = std::min(preview.detections.size(), preview.classes.size());
             index-- > 0;) {
            const auto& [shape, label, score] = preview.detections[index];
            const std::optional<ClassId> id = dataset.classNamed(preview.classes[index]);
            item.outlines.push_back(
                {shape, id ? colourOf(dataset.classWithId(*id)) : colourOfLabel(label),
                 shape.isStuff() ? QString()
                                 : QString("%1 %L2")
                                       .arg(toQString(preview.classes[index]))
                                       .arg(score, 0, 'f', 2),
                 Qt::SolidLine, id ? dataset.classWithId(*id).skeleton.edges : Skeleton().edges});
        }
    }
    return items;
}

} // namespace headroom::ui

#include "moc_previews.cpp"
