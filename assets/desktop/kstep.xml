<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-kstep">
    <comment>kstep workspace</comment>
    <sub-class-of type="application/gzip"/>
    <icon name="kstep"/>
    <glob pattern="*.kstep"/>
  </mime-type>
</mime-info>
