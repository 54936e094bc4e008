<mujocoinclude>
  <body name="tail" pos="-0.3 0 0" zaxis="0 0 -1">
    <joint name="tail" type="ball" pos="0 0 0.05" range="0 120"/>
    <geom quat="3 1 0 2"/>
  </body>
</mujocoinclude>
