#pragma once

#include "ui/review/mistake_gallery.h"

class QLabel;
class QTabBar;

namespace headroom::ui {

/// A gallery for each kind of disagreement between a model and its labels.
class MistakesPanel : public QWidget {
    Q_OBJECT

public:
    explicit MistakesPanel(Document& document, QWidget* parent = nullptr);

    void setMistakes(std::shared_ptr<const SplitPredictions> examination,
                     std::vector<Mistake> mistakes);

private:
    void showKind();

    std::shared_ptr<const SplitPredictions> m_results;
    std::vector<Mistake> m_mistakes;
    QTabBar* m_kinds;
    QLabel* m_legend;
    MistakeGallery* m_gallery;
};

} // namespace headroom::ui
