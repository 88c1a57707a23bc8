#pragma once

#include "engine/commands/prediction/predict.h"
#include "ui/widgets/gallery.h"
#include "ui/widgets/latest_answer.h"

namespace headroom::ui {

/// Tries a run on images that need not belong to the project.
class TryModelPanel : public QWidget {
    Q_OBJECT

public:
    explicit TryModelPanel(std::shared_ptr<PredictionSession> session, QWidget* parent = nullptr);

    void setRun(const Path& run);
    void setThreshold(double threshold);
    void tryOn(const std::vector<Path>& inputs);

private:
    void present();

    std::shared_ptr<PredictionSession> m_session;

    Path m_run;
    double m_threshold = 0;
    Predictions m_predictions;
    GalleryList* m_items;
    Gallery* m_gallery;
    LatestAnswer<Predictions> m_answer;
};

} // namespace headroom::ui
