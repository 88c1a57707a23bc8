#pragma once

#include "engine/commands/prediction/predict.h"
#include "ui/widgets/gallery.h"

class QTabBar;

namespace headroom::ui {

/// A gallery for each kind of disagreement between a model and its labels.
class FindingsPanel : public QWidget {
    Q_OBJECT

public:
    explicit FindingsPanel(QWidget* parent = nullptr);

    void setFindings(std::shared_ptr<const Examination> examination, std::vector<Finding> findings);

signals:
    void chosen(const headroom::Path& file, const headroom::Box& box);

private:
    void showKind();
    Exhibit exhibitOf(const Finding& finding) const;

    std::shared_ptr<const Examination> m_examination;
    std::vector<Finding> m_findings;
    std::vector<Finding> m_shown;
    QTabBar* m_kinds;
    ExhibitList* m_exhibits;
    Gallery* m_gallery;
};

} // namespace headroom::ui
