// Draft.js expects its bundler to define this.
window.global = window;
