#pragma once

#include "engine/commands/prediction/predict.h"
#include "ui/widgets/gallery.h"
#include "ui/widgets/latest_answer.h"

namespace headroom::ui {

/// Tries a run on images that need not belong to the project.
class TrialPanel : public QWidget {
    Q_OBJECT

public:
    explicit TrialPanel(QWidget* parent = nullptr);

    void setRun(const Path& run);
    void setThreshold(double threshold);
    void tryOn(const std::vector<Path>& inputs);

private:
    void present();

    Path m_run;
    double m_threshold = 0;
    Predictions m_predictions;
    ExhibitList* m_exhibits;
    Gallery* m_gallery;
    LatestAnswer<Predictions> m_answer;
};

} // namespace headroom::ui
