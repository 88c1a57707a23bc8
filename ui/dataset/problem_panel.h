#pragma once

#include "engine/dataset/problem.h"
#include "ui/document/document.h"

#include <QWidget>

class QLabel;

class QPushButton;

namespace headroom::ui {

class ProblemTree;

/// What imports reported and what is unhealthy now. Checked in the background, only while shown.
class ProblemPanel : public QWidget {
    Q_OBJECT

public:
    ProblemPanel(Document& document, const QList<QAction*>& remedies, QWidget* parent = nullptr);

signals:
    /// `place` is that of the object in question, if there is one.
    void placeChosen(headroom::ImageId id, const std::optional<headroom::Box>& place);

protected:
    void showEvent(QShowEvent* /*event*/) override { check(); }

private:
    void check();
    void list(std::vector<Problem> problems);
    void offerMerge();
    void openImageOf(const Problem& problem);

    Document& m_document;
    QLabel* m_summary;
    ProblemTree* m_tree;
    QPushButton* m_merge;
    std::pair<ClassId, ClassId> m_twins;

    LatestAnswer<std::vector<Problem>> m_check;
};

} // namespace headroom::ui
