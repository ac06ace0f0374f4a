#pragma once

#include "base/pinned.h"

namespace limpid {

// An element's place in a List. It leaves the list when it is destroyed.
template <class T>
class Link : Pinned {
 public:
  explicit Link(T* owner = nullptr) : owner_(owner) {}
  ~Link() {
    if (is_linked()) Unlink();
  }

  T* owner() const { return owner_; }
  Link* next() const { return next_; }
  Link* previous() const { return previous_; }
  bool is_linked() const { return next_ != this; }

  void InsertBefore(Link& position) {
    previous_ = position.previous_;
    next_ = &position;
    previous_->next_ = this;
    position.previous_ = this;
  }

  void Unlink() {
    previous_->next_ = next_;
    next_->previous_ = previous_;
    previous_ = next_ = this;
  }

 private:
  T* owner_;
  Link* previous_ = this;
  Link* next_ = this;
};

// A first-in, first-out list that neither owns nor allocates.
template <class T>
class List {
 public:
  bool empty() const { return !head_.is_linked(); }
  T* front() const { return head_.next()->owner(); }  // Null if the list is empty.
  void PushBack(Link<T>& link) { link.InsertBefore(head_); }

  // Visits the present elements once each. The visitor may move its own element to the back, or
  // take it out.
  template <class Visitor>
  void ForEach(Visitor visit) const {
    const Link<T>* last = head_.previous();
    for (const Link<T>*link = head_.next(), *next = nullptr; link != &head_; link = next) {
      next = link == last ? &head_ : link->next();
      visit(*link->owner());
    }
  }

  template <class Predicate>
  T* Find(Predicate matches) const {
    for (Link<T>* link = head_.next(); link != &head_; link = link->next()) {
      if (matches(*link->owner())) return link->owner();
    }
    return nullptr;
  }

 private:
  Link<T> head_;
};

}  // namespace limpid
