#include "ui/train/previews.h"

#include "engine/commands/training/plan_preview.h"
#include "ui/widgets/controls.h"

namespace headroom::ui {
namespace {

constexpr int samplesShown = 12;

Exhibit exhibitOf(const Sample& sample, const std::vector<ObjectClass>& classes)
{
    Exhibit exhibit{.part = Box::covering({sample.rgb.cols, sample.rgb.rows}),
                    .picture = toPicture(sample.rgb),
                    .title = SamplePreview::tr("Objects: %L1").arg(sample.target.objects.size()),
                    .detail =
                        SamplePreview::tr("%1 × %2 px").arg(sample.rgb.cols).arg(sample.rgb.rows)};
    if (exhibit.picture.width() > 512)
        exhibit.picture = exhibit.picture.scaledToWidth(512, Qt::SmoothTransformation);
    for (const auto& [box, label] : sample.target.objects)
        exhibit.outlines.push_back({box, colourOf(classes.at(static_cast<std::size_t>(label)))});
    for (const Box& box : sample.target.ignored)
        exhibit.outlines.push_back({box, Qt::white, {}, Qt::DotLine});
    return exhibit;
}

} // namespace

SamplePreview::SamplePreview(Document& document, QWidget* parent)
    : QWidget(parent),
      m_document(document),
      m_exhibits(new ExhibitList(this)),
      m_gallery(new Gallery(m_exhibits, digits(26))),
      m_answer(std::bind_front(&ExhibitList::setExhibits, m_exhibits),
               [this](const QString& message) {
                   m_exhibits->setExhibits({});
                   m_gallery->setHint(message);
               })
{
    m_gallery->setObjectName("samples");
    m_gallery->setAccessibleName(tr("Samples"));
    QPushButton* more = button("moreSamples", tr("Show others"), this, [this] {
        m_first += samplesShown;
        refresh();
    });
    setLayout(column({row({{yielding(quietLabel(tr("Augmented with the settings on the left. "
                                                   "Dotted boxes are too cut off to learn from."))),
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
        std::vector<Exhibit> exhibits;
        for (const Sample& sample : previewSamples(project, settings, first, samplesShown))
            exhibits.push_back(exhibitOf(sample, classes));
        return exhibits;
    });
}

std::vector<Exhibit> exhibitsOf(const History& history, const Dataset& dataset)
{
    std::vector<Exhibit> exhibits;
    for (const auto& [file, preview] : history.previews) {
        Exhibit& exhibit =
            exhibits.emplace_back(Exhibit{.file = file,
                                          .levels = dataset.levels,
                                          .part = Box::covering(preview.size),
                                          .title = pathToQString(file.filename()),
                                          .detail = SamplePreview::tr("%L1 found at step %L2")
                                                        .arg(preview.detections.size())
                                                        .arg(preview.step)});
        // The best is drawn last, on top.
        for (std::size_t index = std::min(preview.detections.size(), preview.classes.size());
             index-- > 0;) {
            const auto& [box, label, score] = preview.detections[index];
            const std::optional<ClassId> id = dataset.classNamed(preview.classes[index]);
            exhibit.outlines.push_back(
                {box, id ? colourOf(dataset.classWithId(*id)) : colourOfLabel(label),
                 QString("%1 %L2").arg(toQString(preview.classes[index])).arg(score, 0, 'f', 2)});
        }
    }
    return exhibits;
}

} // namespace headroom::ui
