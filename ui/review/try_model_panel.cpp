#include "ui/review/try_model_panel.h"

#include "ui/widgets/controls.h"
#include "ui/widgets/task_indicator.h"

#include <QFileDialog>

namespace headroom::ui {

TryModelPanel::TryModelPanel(std::shared_ptr<PredictionSession> session, QWidget* parent)
    : QWidget(parent),
      m_session(std::move(session)),
      m_items(new GalleryList(this)),
      m_gallery(new Gallery(m_items, digitsWidth(48))),
      m_answer(
          [this](Predictions predictions) {
              m_predictions = std::move(predictions);
              present();
          },
          std::bind_front(&Gallery::setHint, m_gallery))
{
    m_gallery->setObjectName("trial");
    m_gallery->setAccessibleName(tr("Predictions"));
    QPushButton* files = button("tryFiles", tr("Choose images…"), this, [this] {
        std::vector<Path> inputs;
        std::ranges::transform(QFileDialog::getOpenFileNames(this, tr("Try the model")),
                               std::back_inserter(inputs), toPath);
        if (!inputs.empty())
            tryOn(inputs);
    });
    QPushButton* folder = button("tryFolder", tr("Choose a folder…"), this, [this] {
        if (const QString chosen = QFileDialog::getExistingDirectory(this, tr("Try the model"));
            !chosen.isEmpty())
            tryOn({toPath(chosen)});
    });
    setLayout(column({row({files, folder, {}}), new TaskIndicator(m_answer.task()), m_gallery}));
    layout()->setContentsMargins(8, 8, 8, 8);
}

void TryModelPanel::setRun(const Path& run)
{
    if (std::exchange(m_run, run) == run)
        return;
    m_answer.cancel();
    m_predictions = {};
    m_gallery->setHint(tr("Choose any images to see what this run finds in them. They are not "
                          "added to the project."));
    present();
}

void TryModelPanel::setThreshold(double threshold)
{
    m_threshold = threshold;
    present();
}

void TryModelPanel::tryOn(const std::vector<Path>& inputs)
{
    m_predictions = {};
    present();
    m_answer.ask([session = m_session, request = PredictRequest{m_run, inputs, 0.01}](
                     const Monitor& monitor) { return predictImages(*session, request, monitor); });
}

void TryModelPanel::present()
{
    std::vector<GalleryItem> items;
    for (const ImagePrediction& image : m_predictions.images) {
        GalleryItem& item = items.emplace_back(GalleryItem{.file = image.file,
                                                           .mapping = m_predictions.mapping,
                                                           .part = Box::covering(image.size),
                                                           .title = pathToQString(image.name)});
        for (const auto& [shape, label, score] : image.detections) {
            if (score >= m_threshold)
                item.outlines.push_back(
                    {shape, colourOfLabel(label),
                     QString("%1 %L2")
                         .arg(toQString(m_predictions.classes.at(static_cast<std::size_t>(label))))
                         .arg(score, 0, 'f', 2),
                     Qt::SolidLine, edgesOf(m_predictions.skeletons, label)});
        }
        std::ranges::reverse(item.outlines); // The best is drawn last, on top.
        item.detail = tr("Objects: %L1").arg(item.outlines.size());
    }
    m_items->setItems(std::move(items));
}

} // namespace headroom::ui

#include "moc_try_model_panel.cpp"
