#pragma once

#include "ui/document/document.h"

#include <QWidget>

class QLineEdit;
class QTreeWidget;

namespace headroom::ui {

/// The project's classes with their counts, and all that can be done to one.
class ClassPanel : public QWidget {
    Q_OBJECT

public:
    /// With `showsKeys`, the first ten show the digit that chooses them.
    ClassPanel(Document& document, bool showsKeys, QWidget* parent = nullptr);

    std::optional<ClassId> current() const;
    /// As if that row were clicked.
    void choose(int row);
    /// Puts the focus where a class is found by typing.
    void beginSearch();

signals:
    void chosen(headroom::ClassId id);

private:
    QWidget* makeEditButton();
    void refresh();
    void filter();
    void chooseOrAdd();
    void add();
    void editSkeleton(const ObjectClass& objectClass);
    void rename(const ObjectClass& objectClass);
    void recolour(const ObjectClass& objectClass);
    void pairKeypoints(const ObjectClass& objectClass);
    void merge(const ObjectClass& objectClass);
    void remove(const ObjectClass& objectClass);

    Document& m_document;
    bool m_showsKeys;
    QTreeWidget* m_list;
    QLineEdit* m_newName;
    QWidget* m_addButton;
    QWidget* m_editButton;
};

} // namespace headroom::ui
