// Formgrader sets up its keyboard only once MathJax has signalled "End".
window.MathJax = {Hub: {Startup: {signal: {Interest: (listen) => setTimeout(listen, 0, "End")}}}};

// Before it moves to another submission, formgrader saves the box that has the focus, touched or
// not, and a saved score counts as confirmed. So only a box that was typed in is saved here.
if (window.FormGrader) {
  let unsaved = null;
  let failed = false;
  $(document)
    .on("input", (event) => { unsaved = event.target; })
    .on("change", () => { unsaved = null; })
    // Typing a held mark again confirms it, though the browser sees no change in that.
    .on("focusout", (event) => { if (event.target === unsaved) $(unsaved).trigger("change"); })
    .on("ajaxStart", () => { failed = false; })
    .on("ajaxError", () => {
      failed = true;
      $("#statusmessage").stop(true, true).css({color: "#b3361f", background: "#fff"}).show()
        .text("Not saved. Someone may have changed this answer or its mark: reload the page.");
    });

  // With each save go the values that this page has known, so that it overwrites no other page's.
  const sync = Backbone.sync;
  const fields = ({manual_score, extra_credit, manual_comment}) => ({manual_score, extra_credit, manual_comment});
  Backbone.sync = (method, model, options) => {
    if (method !== "update") return sync(method, model, options);
    model.known = [...(model.known ?? []), fields(model.previousAttributes())];
    return sync(method, model, {...options, attrs: {...model.toJSON(), known: model.known}});
  };

  FormGrader.prototype.save = (leave) => {
    document.activeElement.blur();
    if (unsaved) $(unsaved).trigger("change");
    if (!$.active) return leave();
    $(document).one("ajaxStop", () => failed || leave());
  };
}
