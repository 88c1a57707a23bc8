#pragma once

#include "engine/commands/prediction/evaluate.h"
#include "ui/widgets/gallery.h"

class QLabel;
class QTabBar;

namespace headroom::ui {

/// A gallery for each kind of disagreement between a model and its labels.
class MistakesPanel : public QWidget {
    Q_OBJECT

public:
    explicit MistakesPanel(QWidget* parent = nullptr);

    void setMistakes(std::shared_ptr<const SplitPredictions> examination,
                     std::vector<Mistake> mistakes);

signals:
    void chosen(const headroom::Path& file, const headroom::Box& box);

private:
    void showKind();
    GalleryItem itemOfWrongPixels(const Mistake& mistake) const;
    GalleryItem itemOf(const Mistake& mistake) const;

    std::shared_ptr<const SplitPredictions> m_results;
    std::vector<Mistake> m_mistakes;
    std::vector<Mistake> m_shown;
    QTabBar* m_kinds;
    QLabel* m_legend;
    GalleryList* m_items;
    Gallery* m_gallery;
};

} // namespace headroom::ui
